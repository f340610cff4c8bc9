package adapters

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/lintel/lintel/modules/sandbox/domain"
)

// order tells a keeper what to run. It travels as gob, which unlike JSON keeps any bytes in a string.
type order struct {
	Argv        []string // empty in a rehearsal
	Dir         string
	Env         []string
	Confinement *confinement // nil for full access
	MaxMemory   int64

	Terminal, Input, Errors bool // which of its streams the program gets
}

type confinement struct {
	Mounts     domain.Rules
	Namespaces bool // the keeper has its own, in which Mounts are mounted
	Caches     []cache
	Sealed     string // the only file that the program gets, in place of Mounts
	Temp       string
	Landlock   int   // the version of its interface to use
	HostPorts  []int // to close, where loopback is shared
}

// report is sent twice: when the program has started, and when it has exited.
type report struct {
	Failure  string
	Code     int
	Outgrown bool // it was killed for its memory
	Keeper   int  // the keeper's process id as the agent knows it, or 0 if nothing is left to keep
}

// outcome is how a program ended.
type outcome struct {
	code      int
	survivors bool // something that it started still runs
}

// keep is the life of a keeper.
func keep() {
	var job order
	if gob.NewDecoder(os.Stdin).Decode(&job) != nil {
		return
	}
	// Signals are caught, not ignored, so that the command inherits their default actions.
	alive, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP, syscall.SIGPIPE)
	defer stop()
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		stop()
	}()
	reports := gob.NewEncoder(os.Stdout)
	send := func(r report) { _ = reports.Encode(r) } // an agent that is gone has closed our input too

	self, streams := outerPid(), newStreams()
	program, err := job.launch(streams)
	if err != nil {
		send(report{Failure: err.Error()})
		return
	}
	send(report{Keeper: self})
	if program == nil {
		send(report{})
		return
	}
	exit, gone := make(chan outcome, 1), make(chan struct{})
	go func() {
		awaitTree(program, exit)
		close(gone)
	}()
	select {
	case end := <-exit:
		streams.flush()
		if !end.survivors {
			self = 0
		}
		send(report{Code: end.code, Keeper: self})
		select {
		case <-gone:
		case <-alive.Done():
			endTree(program, gone)
		}
		return
	case <-outgrows(program, job.MaxMemory):
	case <-alive.Done():
	}
	endTree(program, gone)
	streams.flush()
	send(report{Code: 128 + int(syscall.SIGKILL), Outgrown: alive.Err() == nil})
}

// endTree kills until nothing is left, since a tree can grow while it is being felled. It gives up
// on what cannot be killed, such as a program that runs as another user.
func endTree(program *os.Process, gone <-chan struct{}) {
	for limit := time.After(patience / 2); ; {
		killTree(program)
		select {
		case <-gone:
			return
		case <-limit:
			return
		case <-time.After(2 * time.Millisecond):
		}
	}
}

// outgrows closes its channel if the program comes to hold more than limit. A resource limit would
// not do: runtimes reserve far more than they use, and macOS enforces none.
func outgrows(program *os.Process, limit int64) <-chan struct{} {
	over := make(chan struct{})
	if limit > 0 {
		go func() {
			for resident(program.Pid) <= limit {
				time.Sleep(10 * time.Millisecond)
			}
			close(over)
		}()
	}
	return over
}

func (job order) launch(streams *streams) (*os.Process, error) {
	if err := adoptOrphans(); err != nil {
		return nil, err
	}
	if job.Terminal {
		if err := streams.openTerminal(); err != nil {
			return nil, fmt.Errorf("open a terminal: %w", err)
		}
	}
	if job.Confinement != nil {
		return job.Confinement.launch(job, streams)
	}
	return job.run(streams)
}

func (job order) run(streams *streams) (*os.Process, error) {
	if err := os.Chdir(job.Dir); err != nil || len(job.Argv) == 0 {
		return nil, err
	}
	for _, entry := range job.Env { // the program is looked up as the command itself would
		if name, value, _ := strings.Cut(entry, "="); strings.EqualFold(name, "PATH") || name == "PATHEXT" {
			if err := os.Setenv(name, value); err != nil {
				return nil, err
			}
		}
	}
	cmd := exec.Command(job.Argv[0], job.Argv[1:]...)
	cmd.Env, cmd.SysProcAttr = append([]string{}, job.Env...), detached()
	err := streams.start(cmd, job)
	if lookup, ok := errors.AsType[*exec.Error](err); ok {
		err = lookup.Err // the agent names the program
	}
	return cmd.Process, err
}
