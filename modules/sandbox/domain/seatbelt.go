package domain

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	sandbox "github.com/lintel/lintel/modules/sandbox/contract"
)

// seatbeltBase is what any program needs to start. In a profile, the last rule that matches wins.
const seatbeltBase = `(version 1)
(deny default)
(allow process-exec sysctl-read file-read-metadata)
(allow signal process-info* (target same-sandbox))
(allow file-read* (literal "/") (subpath "/usr/lib") (subpath "/System"))
(allow file-read* file-write-data (literal "/dev/null") (literal "/dev/zero") (literal "/dev/random") (literal "/dev/urandom") (subpath "/dev/fd"))
`

const seatbeltCommand = `(allow process-fork ipc-posix-sem pseudo-tty)
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo") (global-name "com.apple.bsd.dirhelper") (global-name "com.apple.trustd.agent"))
(allow file-read* (require-not (subpath "/dev")))
(allow file-read* file-write-data file-ioctl (literal "/dev/tty") (literal "/dev/ptmx"))
(allow file-ioctl (regex #"^/dev/ttys[0-9]+$"))
(allow network-bind network-inbound (local ip "localhost:*"))
(allow network-outbound (remote ip "localhost:*"))
`

// Seatbelt gives the arguments of macOS's sandbox-exec that enforce rules and close the host's
// ports. Paths travel as parameters, so no name can be read as part of the profile.
func Seatbelt(rules Rules, temp string, hostPorts []int) []string {
	var profile strings.Builder
	var args []string
	add := func(format, path string) {
		name := fmt.Sprint("P", len(args))
		args = append(args, "-D"+name+"="+path)
		fmt.Fprintf(&profile, format+"\n", `(param "`+name+`")`)
	}
	profile.WriteString(seatbeltBase + seatbeltCommand)
	rules = slices.SortedFunc(slices.Values(rules), func(a, b Rule) int {
		return cmp.Or(len(a.Path)-len(b.Path), int(b.Access-a.Access))
	})
	for _, rule := range rules {
		switch rule.Access {
		case sandbox.Hidden:
			add("(deny file-read* file-write* (subpath %[1]s))\n(allow file-read-metadata (subpath %[1]s))", rule.Path)
		case sandbox.Readable:
			add("(allow file-read* (subpath %[1]s))\n(deny file-write* (subpath %[1]s))", rule.Path)
		case sandbox.Writable:
			add("(allow file-read* file-write* (subpath %s))", rule.Path)
		}
	}
	// Rules go by name here, so no folder above a restricted path may be renamed.
	pinned := map[string]bool{}
	for _, rule := range rules {
		for dir := filepath.Dir(rule.Path); rule.Access != sandbox.Writable && !pinned[dir] && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			if pinned[dir] = true; rules.Reach(dir) == sandbox.Writable {
				add("(deny file-write-unlink (literal %s))", dir)
			}
		}
	}
	add("(allow network-bind network-outbound (subpath %s))", temp)
	for _, port := range hostPorts {
		fmt.Fprintf(&profile, "(deny network-outbound (remote ip \"localhost:%d\"))\n", port)
	}
	return append(args, "-p", profile.String(), "--")
}

// SealedSeatbelt is Seatbelt for a program that gets no files but itself.
func SealedSeatbelt(program string) []string {
	return []string{"-DPROGRAM=" + program, "-p", seatbeltBase + `(allow file-read* (literal (param "PROGRAM")))`, "--"}
}
