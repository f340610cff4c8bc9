package adapters

import (
	"os"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

// tree is a job object that holds the keeper and all its descendants, and kills them when the keeper exits.
var tree windows.Handle

// detached gives a keeper a hidden console, which its program shares. The host of another console would
// be in the job, and pass for a process that the program left behind.
func detached() *syscall.SysProcAttr {
	if tree != 0 {
		return nil
	}
	return &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW}
}

func adoptOrphans() (err error) {
	if tree, err = windows.CreateJobObject(nil, nil); err != nil {
		return os.NewSyscallError("create a job object", err)
	}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	if _, err := windows.SetInformationJobObject(tree, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits))); err != nil {
		return os.NewSyscallError("limit the job object", err)
	}
	return os.NewSyscallError("join the job object", windows.AssignProcessToJobObject(tree, windows.CurrentProcess()))
}

// members lists some of the job's processes other than the keeper; none means that there are none.
func members() (pids []int) {
	var list struct { // JOBOBJECT_BASIC_PROCESS_ID_LIST
		assigned, listed uint32
		pids             [256]uintptr
	}
	// A list that is too short is filled all the same.
	_ = windows.QueryInformationJobObject(tree, windows.JobObjectBasicProcessIdList,
		uintptr(unsafe.Pointer(&list)), uint32(unsafe.Sizeof(list)), nil)
	for _, pid := range list.pids[:list.listed] {
		if int(pid) != os.Getpid() {
			pids = append(pids, int(pid))
		}
	}
	return pids
}

func awaitTree(program *os.Process, exit chan<- outcome) {
	state, _ := program.Wait()
	exit <- outcome{state.ExitCode(), len(members()) > 0}
	for len(members()) > 0 {
		time.Sleep(100 * time.Millisecond)
	}
}

func killTree(*os.Process) {
	for _, pid := range members() {
		if process, err := os.FindProcess(pid); err == nil {
			_ = process.Kill()
			_ = process.Release()
		}
	}
}

func resident(pid int) int64 {
	process, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION, false, uint32(pid))
	if err != nil {
		return 0
	}
	defer windows.CloseHandle(process) //nolint:errcheck // nothing depends on it

	var counters struct { // PROCESS_MEMORY_COUNTERS
		size, faults     uint32
		peak, workingSet uintptr
		_                [6]uintptr
	}
	_, _, _ = windows.NewLazySystemDLL("kernel32.dll").NewProc("K32GetProcessMemoryInfo").
		Call(uintptr(process), uintptr(unsafe.Pointer(&counters)), unsafe.Sizeof(counters))
	return int64(counters.workingSet)
}
