//go:build !linux

package adapters

import "os"

func outerPid() int { return os.Getpid() }

// There is no /proc to tell a job's ports here.

func families() map[int][]int { return nil }

func listeningPorts(map[int][]int, int) []int { return nil }
