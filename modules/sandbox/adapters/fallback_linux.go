package adapters

import (
	"cmp"
	"os"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/lintel/lintel/contracts/protocol"
)

const enforcement = "namespaces, Landlock, seccomp and no-new-privs"

func enclosures(l *layout) (best, readOnly enclosure, err error) {
	return &holder{layout: l, bound: cacheBound{limit: cacheLimit}}, &landlockAlone{bare{layout: l}}, nil
}

// landlockAlone is what is left where user namespaces are closed. It serves only read-only
// commands: Landlock cannot hide a file or guard git's hooks inside a folder that it lets a command
// write to, nor tell loopback from the internet.
type landlockAlone struct{ bare }

func (*landlockAlone) network() network { return nil }

func (l *landlockAlone) test() error {
	_, err := l.plan(protocol.SandboxReadOnly, nil).rehearse()
	return err
}

// doubtful reports whether anything stands in the sandbox's way, or may, as a container's filter does.
func doubtful() bool {
	filtered, err := unix.PrctlRetInt(unix.PR_GET_SECCOMP, 0, 0, 0, 0)
	return err != nil || filtered != 0 || obstacle() != ""
}

// advice says how to get the whole sandbox on this machine.
func advice() string {
	return cmp.Or(obstacle(), "In a container, allow user namespaces and a fresh /proc. With Docker: --security-opt seccomp=unconfined\n"+
		"--security-opt apparmor=unconfined --security-opt systempaths=unconfined")
}

// obstacle says how to mend a setting of the kernel's that closes the sandbox, if there is one.
func obstacle() string {
	is := func(setting, value string) bool {
		text, _ := os.ReadFile("/proc/sys/" + setting)
		return strings.TrimSpace(string(text)) == value
	}
	switch self, _ := os.Executable(); {
	case landlockVersion() < landlockRename:
		return "Use Linux 5.19 or later, with landlock in the kernel's lsm= list."
	case is("kernel/apparmor_restrict_unprivileged_userns", "1"):
		return "AppArmor closes user namespaces. To open them for Lintel alone, save this as /etc/apparmor.d/lintel\n" +
			"  abi <abi/4.0>,\n  profile lintel \"" + self + "\" flags=(unconfined) { userns, }\nand run: sudo apparmor_parser -r /etc/apparmor.d/lintel"
	case is("user/max_user_namespaces", "0"):
		return "Run: sudo sysctl user.max_user_namespaces=10000"
	case is("kernel/unprivileged_userns_clone", "0"):
		return "Run: sudo sysctl kernel.unprivileged_userns_clone=1"
	}
	return ""
}
