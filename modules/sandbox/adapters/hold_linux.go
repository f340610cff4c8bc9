package adapters

import (
	"encoding/gob"
	"fmt"
	"math"
	"os"
	"os/signal"
	"sync"

	"golang.org/x/sys/unix"
)

// lease tells a holder what to keep for a thread.
type lease struct {
	Private, Temp, Shared string
	Caches                []cache
}

// hold is the life of a holder. Its standard input is the socket to the agent.
func hold() {
	// It leaves when the agent does, and not before: it has to clean up.
	signal.Notify(make(chan os.Signal, 1), unix.SIGTERM, unix.SIGINT, unix.SIGHUP)
	var l lease
	if os.Getpid() != 1 || gob.NewDecoder(os.Stdin).Decode(&l) != nil {
		return
	}
	answer := gob.NewEncoder(os.Stdin)
	lock, err := claimPrivate(l.Private, l.Temp, l.Shared)
	if err != nil {
		_ = answer.Encode(report{Failure: err.Error()})
		return
	}
	defer lock.Close()
	defer l.release()
	if err := l.furnish(); err != nil {
		_ = answer.Encode(report{Failure: err.Error()})
		return
	}
	_ = answer.Encode(report{})
	l.serve()
}

// The kinds of request to a holder, beside those that name a family of sockets.
const (
	wantKeeper      = 0 // with its pipes
	wantEmptyCaches = 0xff
)

// serve returns when the agent is gone, or when it would be better served by a new holder.
func (l lease) serve() {
	var keepers sync.WaitGroup
	for serving := true; serving; {
		switch kind, files, err := receiveFiles(0); {
		case err != nil, kind == wantKeeper && len(files) != pipeCount:
			serving = false
		case kind == wantKeeper:
			startKeeper(keeperEnds(files), &keepers)
		case kind == wantEmptyCaches:
			serving = l.emptyCaches() == nil
		default:
			lendSocket(kind)
		}
	}
	_ = unix.Kill(-1, unix.SIGKILL) // all of this PID namespace
	keepers.Wait()
}

func startKeeper(ends keeperEnds, keepers *sync.WaitGroup) {
	defer ends.close()
	cmd := ends.keeper()
	cmd.SysProcAttr.Cloneflags = unix.CLONE_NEWNS | unix.CLONE_NEWPID
	if err := cmd.Start(); err != nil {
		_ = gob.NewEncoder(ends[reportsPipe]).Encode(report{Failure: "create the command's namespaces: " + err.Error()})
	} else {
		keepers.Go(func() { _ = cmd.Wait() })
	}
}

// furnish sets up what the thread's commands share.
func (l lease) furnish() error {
	// Whatever the agent inherited from its own parent must not reach a command.
	if err := unix.CloseRange(3, math.MaxUint32, unix.CLOSE_RANGE_CLOEXEC); err != nil {
		return fmt.Errorf("close inherited descriptors: %w", err)
	}
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_SLAVE, ""); err != nil {
		return fmt.Errorf("mount in a user namespace: %w", err)
	}
	if err := raiseLoopback(); err != nil {
		return fmt.Errorf("bring up the loopback interface: %w", err)
	}
	for _, c := range l.Caches {
		if c.Missing {
			continue
		}
		if err := c.mount(); err != nil {
			return fmt.Errorf("overlay %s: %w", c.Path, err)
		}
	}
	return mountDevices()
}

func (l lease) release() {
	for _, c := range l.Caches {
		c.unmount()
	}
	_ = os.RemoveAll(l.Private) // the agent, if it lives, tries again and reports
}

func raiseLoopback() error {
	fd, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP)
	return unix.IoctlIfreq(fd, unix.SIOCSIFFLAGS, request)
}
