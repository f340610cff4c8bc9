package adapters

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"time"
)

// patience bounds the wait for a helper that was told to finish.
const patience = 5 * time.Second

// keeperEnds are a keeper's standard input, output and error: orders, reports, and the command's output.
type keeperEnds [3]*os.File

func (ends keeperEnds) keeper() *exec.Cmd {
	cmd := helper(keeperName)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = ends[0], ends[1], ends[2]
	return cmd
}

func (ends *keeperEnds) close() {
	for _, end := range ends {
		end.Close()
	}
}

// process is the agent's side of a keeper.
type process struct {
	io.Writer
	orders, reports *os.File
	output          *relay

	started chan error
	exited  chan struct{}
	code    int
	err     error
}

// connect has spawn start a keeper on fresh pipes.
func connect(spawn func(keeperEnds) error, output io.Writer) (*process, error) {
	var ours, theirs keeperEnds
	var errs [3]error
	defer theirs.close()
	theirs[0], ours[0], errs[0] = os.Pipe()
	ours[1], theirs[1], errs[1] = os.Pipe()
	ours[2], theirs[2], errs[2] = os.Pipe()
	err := errors.Join(errs[:]...)
	if err == nil {
		err = spawn(theirs)
	}
	if err != nil {
		ours.close()
		return nil, err
	}
	return &process{
		orders: ours[0], reports: ours[1], output: startRelay(ours[2], output),
		started: make(chan error, 1), exited: make(chan struct{}),
	}, nil
}

// begin returns once the program runs, or cannot.
func (p *process) begin(job order) error {
	_ = gob.NewEncoder(p.orders).Encode(job) // a keeper that is gone shows in its reports
	return <-p.started
}

// supervise follows the keeper's reports, and returns when the command's whole tree is gone.
func (p *process) supervise(lifetimes ...context.Context) {
	defer p.reports.Close()
	defer p.orders.Close()
	for _, ctx := range lifetimes {
		defer context.AfterFunc(ctx, func() {
			p.orders.Close()
			_ = p.reports.SetReadDeadline(time.Now().Add(patience))
		})()
	}
	reports := gob.NewDecoder(p.reports)
	_, err := receive(reports)
	p.started <- err
	if err == nil {
		p.code, err = receive(reports)
	}
	p.err = err
	p.output.finish()
	close(p.exited)
	_, _ = io.Copy(io.Discard, p.reports)
}

func receive(reports *gob.Decoder) (int, error) {
	var r report
	if err := reports.Decode(&r); err != nil {
		return 0, fmt.Errorf("the sandbox's helper ended without an answer: %w", err)
	}
	if r.Failure != "" {
		return 0, errors.New(r.Failure)
	}
	return r.Code, nil
}

func (p *process) Wait() (int, error) {
	<-p.exited
	return p.code, p.err
}
