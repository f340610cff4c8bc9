package domain

import (
	"path"
	"slices"
	"strings"
)

// access says which names of a package do I/O.
type access struct {
	mostly bool     // the package is about I/O, so that importing it for no visible name counts too
	except string   // patterns, parted by spaces, of the names that differ from the rest
	also   []string // names that do I/O whatever except says
}

func (a access) doesIO(name string) bool {
	return slices.Contains(a.also, name) || a.mostly != slices.ContainsFunc(strings.Fields(a.except), func(pattern string) bool {
		matched, _ := path.Match(pattern, name)
		return matched
	})
}

// accessOf is the built-in list as the policy amends it. A package stands for those below it too.
func (d *DomainIO) accessOf(importPath string) (a access, known bool) {
	if slices.Contains(d.Allow, importPath) {
		return a, false
	}
	if listed(d.Forbid, importPath) {
		return access{mostly: true}, true
	}
	if a, known = builtinAccess(importPath); !known {
		a = access{}
	}
	for _, entry := range d.Forbid {
		if name, ok := strings.CutPrefix(entry, importPath+"."); ok {
			a.also, known = append(a.also, name), true
		}
	}
	return a, known
}

// builtinAccess knows the standard library and golang.org/x/sys.
func builtinAccess(importPath string) (a access, known bool) {
	allBut := func(pure string) (access, bool) { return access{mostly: true, except: pure}, true }
	only := func(impure string) (access, bool) { return access{except: impure}, true }
	switch importPath {
	case "os":
		return allBut("Err* Mode* FileMode FileInfo DirEntry PathError LinkError SyscallError PathSeparator PathListSeparator " +
			"IsExist IsNotExist IsPermission IsTimeout IsPathSeparator Expand")
	case "net":
		return allBut("IP IPv4* IPv6* IPMask IPNet IPAddr TCPAddr UDPAddr Addr AddrError HardwareAddr CIDRMask Parse* " +
			"JoinHostPort SplitHostPort Err* OpError DNSError")
	case "net/http":
		return allBut("Status* Method* Header CanonicalHeaderKey Cookie SameSite* DetectContentType Parse* TimeFormat Err[A-Z]*")
	case "os/exec":
		return allBut("Err* ExitError")
	case "io/ioutil":
		return allBut("ReadAll NopCloser Discard")
	case "database/sql":
		return allBut("Null* Err* Scanner")
	case "syscall":
		return allBut("Errno E[A-Z]* Signal SIG*")
	case "os/signal", "os/user", "plugin", "log/syslog", "expvar", "syscall/js", "go/importer", "net/smtp", "net/rpc",
		"net/rpc/jsonrpc", "net/http/cgi", "net/http/fcgi", "net/http/httptest", "net/http/httputil", "net/http/pprof":
		return allBut("")
	case "fmt":
		return only("Print* Scan Scanf Scanln")
	case "log":
		return only("Print* Fatal* Panic* Output Default Writer SetOutput")
	case "log/slog":
		return only("Debug* Info* Warn* Error* Log LogAttrs Default SetDefault With")
	case "path/filepath":
		return only("Abs EvalSymlinks Glob Walk WalkDir")
	case "flag":
		return only("Parse Arg Args NArg CommandLine PrintDefaults Usage")
	case "crypto/tls":
		return only("Dial* Listen LoadX509KeyPair")
	case "crypto/x509":
		return only("SystemCertPool")
	case "net/textproto":
		return only("Dial")
	case "text/template", "html/template":
		return only("ParseFiles ParseGlob")
	case "archive/zip":
		return only("OpenReader")
	case "debug/elf", "debug/macho", "debug/pe", "debug/plan9obj", "debug/buildinfo":
		return only("Open OpenFat ReadFile")
	case "go/parser":
		return only("ParseDir")
	case "go/build":
		return only("Default Import ImportDir")
	case "runtime/debug":
		return only("PrintStack WriteHeapDump")
	}
	return access{mostly: true}, strings.HasPrefix(importPath, "golang.org/x/sys/")
}
