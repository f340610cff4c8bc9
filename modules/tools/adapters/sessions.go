package adapters

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/lintel/lintel/contracts/protocol"
	permission "github.com/lintel/lintel/modules/permission/contract"
	sandbox "github.com/lintel/lintel/modules/sandbox/contract"
	tools "github.com/lintel/lintel/modules/tools/contract"
)

const (
	maxJobs  = 64
	maxYield = 10 * time.Minute
	// noticeSize is the most output that comes with the news of a job's end.
	noticeSize = 4000
	// survey is how often the sandbox is asked about what a finished shell left running.
	survey = 500 * time.Millisecond
)

var (
	errEnded  = errors.New("that session has ended, and its end was reported")
	errHalted = errors.New("the user stopped it")
)

// Sessions are one thread's commands that have outlived their calls.
type Sessions struct {
	box   sandbox.Box
	host  tools.Turn
	hook  tools.Hook
	shelf Shelf

	mu     sync.Mutex
	lastID int
	jobs   map[int]*session
	alive  map[int]*session // also those whose calls have not returned

	announcing sync.Mutex // keeps lists of jobs in order
}

// NewSessions runs commands in the box, and tells of their ends to the hook, and through the thread's own Turn.
func NewSessions(box sandbox.Box, host tools.Turn, hook tools.Hook, shelf Shelf) *Sessions {
	return &Sessions{box: box, host: host, hook: hook, shelf: shelf, jobs: map[int]*session{}, alive: map[int]*session{}}
}

// session is one command. Whoever holds its attention may tell the model about it.
type session struct {
	protocol.Job
	effect  permission.Action
	level   protocol.SandboxMode
	tty     bool
	process sandbox.Process
	output  *capture
	kill    context.CancelCauseFunc
	halted  atomic.Bool // the user has ended the whole job

	exited chan struct{} // closed when the next three are set
	code   int
	cause  error // why it did not end by itself
	left   bool  // something that it started ran on after it

	attention chan struct{}
	told      bool // the model knows that the shell has exited
	stopped   bool // the model has ended the whole job
	// review, if set, hears the hooks on an end that came after the call had returned.
	review func(context.Context, tools.Result) tools.Word
}

// start runs a command whose context outlives the call. The caller holds its attention.
func (all *Sessions) start(ctx context.Context, s *session, cmd sandbox.Command, timeout time.Duration) error {
	all.mu.Lock()
	all.lastID++
	s.ID = all.lastID
	crowded := len(all.jobs) >= maxJobs
	all.mu.Unlock()
	if crowded {
		return fmt.Errorf("%d commands still run; stop some with write_stdin first", maxJobs)
	}
	life, kill := context.WithCancelCause(context.WithoutCancel(ctx))
	s.kill, s.exited, s.attention = kill, make(chan struct{}), make(chan struct{}, 1)
	s.attention <- struct{}{}
	cmd.Job, cmd.Output = s.Job, s.output
	all.mu.Lock()
	all.alive[s.ID] = s
	all.mu.Unlock()
	context.AfterFunc(life, func() {
		all.mu.Lock()
		defer all.mu.Unlock()
		delete(all.alive, s.ID)
	})
	var err error
	if s.process, err = all.box.Start(life, cmd); err != nil {
		kill(nil)
		return err
	}
	if timeout > 0 {
		timer := time.AfterFunc(timeout, func() { kill(fmt.Errorf("it reached its time limit of %v", timeout)) })
		context.AfterFunc(life, func() { timer.Stop() })
	}
	go func() {
		s.code, s.cause = s.process.Wait()
		s.output.end()
		if cause := context.Cause(life); cause != nil {
			s.cause = cause
		} else if s.halted.Load() {
			s.cause = errHalted
		}
		if s.left = s.cause == nil && all.running(s.ID); !s.left {
			kill(nil)
		}
		close(s.exited)
	}()
	return nil
}

func (all *Sessions) running(id int) bool {
	return slices.ContainsFunc(all.box.Jobs(), func(job protocol.Job) bool { return job.ID == id })
}

// background makes a job of a session, and sees that the model hears of its end once.
func (all *Sessions) background(s *session) {
	all.mu.Lock()
	all.jobs[s.ID] = s
	all.mu.Unlock()
	all.announce()
	go func() {
		<-s.exited
		s.attention <- struct{}{}
		if !s.told {
			text := s.report(context.Background(), noticeSize).Text
			all.notify(s, "has ended. "+text)
		}
		<-s.attention
		for s.left && all.running(s.ID) {
			time.Sleep(survey)
		}
		s.kill(nil)
		s.attention <- struct{}{}
		if s.left && s.halted.Load() {
			all.notify(s, "has no process left: "+errHalted.Error()+".")
		} else if s.left && !s.stopped {
			all.notify(s, "has no process left.")
		}
		<-s.attention
		all.mu.Lock()
		delete(all.jobs, s.ID)
		all.mu.Unlock()
		all.announce()
	}()
}

func (all *Sessions) notify(s *session, news string) {
	all.host.Emit(protocol.Notice{Text: fmt.Sprintf("Session %d (%s) %s", s.ID, s.Command, news)})
}

func (all *Sessions) announce() {
	all.announcing.Lock()
	defer all.announcing.Unlock()
	all.mu.Lock()
	jobs := slices.DeleteFunc(all.box.Jobs(), func(job protocol.Job) bool { return all.jobs[job.ID] == nil })
	all.mu.Unlock()
	all.host.Emit(protocol.JobsChanged{Jobs: append([]protocol.Job{}, jobs...)})
}

func (all *Sessions) find(id int) (*session, error) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if s := all.jobs[id]; s != nil {
		return s, nil
	}
	if id > 0 && id <= all.lastID {
		return nil, errEnded
	}
	return nil, fmt.Errorf("there is no session %d; sessions do not outlast a restart", id)
}

// await returns when the shell has exited, the time is up or ctx has ended.
func (s *session) await(ctx context.Context, yield time.Duration) {
	select {
	case <-s.exited:
	case <-time.After(yield):
	case <-ctx.Done():
	}
}

// yieldTime reads a model's yield_time_ms.
func yieldTime(ms int, usual time.Duration) time.Duration {
	if ms <= 0 {
		return usual
	}
	return time.Duration(min(int64(ms), maxYield.Milliseconds())) * time.Millisecond
}
