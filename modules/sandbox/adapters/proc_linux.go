package adapters

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
)

// outerPid is this process's id in the agent's PID namespace, as long as /proc is still the agent's.
func outerPid() int {
	link, _ := os.Readlink("/proc/self")
	if pid, err := strconv.Atoi(link); err == nil {
		return pid
	}
	return os.Getpid()
}

// families maps each process to its children.
func families() map[int][]int {
	children := map[int][]int{}
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		stat, _ := os.ReadFile("/proc/" + entry.Name() + "/stat")
		// After the name, which may hold anything, come the state and the parent.
		if fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:]); len(fields) > 1 {
			parent, _ := strconv.Atoi(string(fields[1]))
			children[parent] = append(children[parent], pid)
		}
	}
	return children
}

// listeningPorts are the TCP ports on which a keeper's descendants listen.
func listeningPorts(children map[int][]int, keeper int) (ports []int) {
	if keeper == 0 {
		return nil
	}
	sockets, owner := map[string]bool{}, 0
	for pids := slices.Clone(children[keeper]); len(pids) > 0; pids = append(pids[1:], children[pids[0]]...) {
		dir := fmt.Sprintf("/proc/%d/fd/", pids[0])
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			if link, _ := os.Readlink(dir + entry.Name()); strings.HasPrefix(link, "socket:") {
				sockets[link], owner = true, pids[0]
			}
		}
	}
	const address, state, inode, listening = 1, 3, 9, "0A"
	for _, table := range []string{"tcp", "tcp6"} {
		text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/net/%s", owner, table))
		for line := range strings.Lines(string(text)) {
			if row := strings.Fields(line); len(row) > inode && row[state] == listening && sockets["socket:["+row[inode]+"]"] {
				_, hex, _ := strings.Cut(row[address], ":")
				port, _ := strconv.ParseUint(hex, 16, 16)
				ports = append(ports, int(port))
			}
		}
	}
	slices.Sort(ports)
	return slices.Compact(ports)
}

func resident(pid int) int64 {
	var size, pages int64
	statm, _ := os.ReadFile(fmt.Sprintf("/proc/%d/statm", pid))
	_, _ = fmt.Sscan(string(statm), &size, &pages)
	return pages * int64(os.Getpagesize())
}
