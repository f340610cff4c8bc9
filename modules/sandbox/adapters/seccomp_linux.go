package adapters

import (
	"fmt"
	"runtime"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Offsets into the kernel's seccomp_data, on little-endian machines.
const (
	fieldNumber    = 0
	fieldArch      = 4
	fieldFirstArg  = 16
	fieldSecondArg = 24
)

type filter = []unix.SockFilter

// filterSyscalls closes the ways around the namespaces for the calling thread. Unless Landlock
// guards Unix sockets, none can be made but connected pairs. Without namespaces, that goes for all sockets.
func filterSyscalls(namespaces bool, landlock int) error {
	arch, ok := map[string]uint32{"amd64": unix.AUDIT_ARCH_X86_64, "arm64": unix.AUDIT_ARCH_AARCH64}[runtime.GOARCH]
	if !ok {
		return fmt.Errorf("there is no filter for %s", runtime.GOARCH)
	}
	allow, deny, absent := verdict(unix.SECCOMP_RET_ALLOW), fail(unix.EPERM), fail(unix.ENOSYS)
	families := []uint32{unix.AF_INET, unix.AF_INET6, unix.AF_NETLINK} // not AF_VSOCK, which ignores namespaces
	pairs := allow
	var unguarded []uint32
	if !namespaces {
		families, unguarded = nil, guardedByNamespaces(landlock)
	}
	if namespaces && landlock >= landlockUnixSockets {
		families = append(families, unix.AF_UNIX)
	} else { // one of a pair of datagram sockets can still send to any path
		kind := filter{{Code: unix.BPF_ALU | unix.BPF_AND | unix.BPF_K, K: 0xf}}
		pairs = slices.Concat(load(fieldSecondArg), kind, oneOf(allow, unix.SOCK_STREAM, unix.SOCK_SEQPACKET), deny)
	}
	const x32 = 0x40000000
	program := slices.Concat(
		// Other instruction sets number their calls differently.
		load(fieldArch), filter{{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: arch, Jt: 1}}, verdict(unix.SECCOMP_RET_KILL_PROCESS),
		load(fieldNumber), when(unix.BPF_JSET, x32, absent),
		// A filter cannot see the arguments of these. Programs fall back on older calls.
		oneOf(absent, unix.SYS_CLONE3, unix.SYS_IO_URING_SETUP),
		oneOf(deny, unix.SYS_KEYCTL, unix.SYS_ADD_KEY, unix.SYS_REQUEST_KEY, unix.SYS_BPF, unix.SYS_PERF_EVENT_OPEN,
			unix.SYS_USERFAULTFD, unix.SYS_SYSLOG, unix.SYS_OPEN_BY_HANDLE_AT, unix.SYS_SETNS),
		// Mounting takes a capability, which only a new user namespace could give back.
		oneOf(slices.Concat(load(fieldFirstArg), when(unix.BPF_JSET, unix.CLONE_NEWUSER, deny), allow), unix.SYS_CLONE, unix.SYS_UNSHARE),
		oneOf(slices.Concat(load(fieldFirstArg), oneOf(allow, families...), deny), unix.SYS_SOCKET),
		oneOf(deny, unguarded...),
		oneOf(pairs, unix.SYS_SOCKETPAIR),
		allow,
	)
	header := unix.SockFprog{Len: uint16(len(program)), Filter: &program[0]}
	if _, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, 0, uintptr(unsafe.Pointer(&header))); errno != 0 {
		return errno
	}
	return nil
}

// guardedByNamespaces are the calls that Landlock lets through to what the host shares.
func guardedByNamespaces(landlock int) []uint32 {
	const setxattrat, removexattrat, fileSetattr = 463, 466, 469
	calls := []uint32{
		unix.SYS_FCHMOD, unix.SYS_FCHMODAT, unix.SYS_FCHMODAT2, unix.SYS_FCHOWN, unix.SYS_FCHOWNAT, unix.SYS_UTIMENSAT,
		unix.SYS_SETXATTR, unix.SYS_LSETXATTR, unix.SYS_FSETXATTR, unix.SYS_REMOVEXATTR, unix.SYS_LREMOVEXATTR, unix.SYS_FREMOVEXATTR,
		setxattrat, removexattrat, fileSetattr,
		unix.SYS_SHMGET, unix.SYS_SHMAT, unix.SYS_SHMCTL, unix.SYS_MSGGET, unix.SYS_MSGSND, unix.SYS_MSGRCV, unix.SYS_MSGCTL,
		unix.SYS_SEMGET, unix.SYS_SEMOP, unix.SYS_SEMTIMEDOP, unix.SYS_SEMCTL, unix.SYS_MQ_OPEN, unix.SYS_MQ_UNLINK,
	}
	if runtime.GOARCH == "amd64" {
		const chmod, chown, lchown, utime, utimes, futimesat = 90, 92, 94, 132, 235, 261
		calls = append(calls, chmod, chown, lchown, utime, utimes, futimesat)
	}
	if landlock < landlockScopes {
		calls = append(calls, unix.SYS_KILL, unix.SYS_TKILL, unix.SYS_PIDFD_SEND_SIGNAL, unix.SYS_RT_SIGQUEUEINFO, unix.SYS_RT_TGSIGQUEUEINFO)
	}
	return calls
}

func load(field uint32) filter {
	return filter{{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: field}}
}

func verdict(action uint32) filter { return filter{{Code: unix.BPF_RET | unix.BPF_K, K: action}} }

func fail(errno unix.Errno) filter { return verdict(unix.SECCOMP_RET_ERRNO | uint32(errno)) }

// when runs body, which must end in a verdict, if the loaded field passes the test against value.
func when(test uint16, value uint32, body filter) filter {
	return append(filter{{Code: unix.BPF_JMP | test | unix.BPF_K, K: value, Jf: uint8(len(body))}}, body...)
}

func oneOf(body filter, values ...uint32) (program filter) {
	for _, value := range values {
		program = append(program, when(unix.BPF_JEQ, value, body)...)
	}
	return program
}
