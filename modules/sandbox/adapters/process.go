package adapters

import (
	"cmp"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"time"

	"github.com/lintel/lintel/contracts/protocol"
	plaintext "github.com/lintel/lintel/modules/plaintext/contract"
	sandbox "github.com/lintel/lintel/modules/sandbox/contract"
)

// patience bounds the wait for a helper that was told to finish.
const patience = 5 * time.Second

// keeperEnds are a keeper's pipes.
type keeperEnds [pipeCount]*os.File

const (
	ordersPipe = iota
	reportsPipe
	outputPipe
	inputPipe
	errorsPipe
	pipeCount
)

func (ends keeperEnds) keeper() *exec.Cmd {
	cmd := helper(keeperName)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = ends[ordersPipe], ends[reportsPipe], ends[outputPipe]
	bequeath(cmd, ends[inputPipe], ends[errorsPipe])
	return cmd
}

func (ends *keeperEnds) close() {
	for _, end := range ends {
		end.Close()
	}
}

// process is the agent's side of a keeper.
type process struct {
	*feed
	orders, reports *os.File
	output, errors  *relay

	ended   func()
	notes   io.Writer
	explain func(output string, code int) (notes []string)

	confined bool
	job      protocol.Job
	stop     context.CancelFunc
	keeper   atomic.Int64 // its process id, from the program's start until its whole tree is gone
	gone     chan struct{}
	started  chan error
	exited   chan struct{}
	code     int
	err      error
}

// openPipes has start give their far ends to a new keeper, and returns the near ones.
func openPipes(start func(keeperEnds) error) (ours keeperEnds, err error) {
	var theirs keeperEnds
	var errs [pipeCount]error
	defer theirs.close()
	for i := range ours {
		if ours[i], theirs[i], errs[i] = os.Pipe(); i == ordersPipe || i == inputPipe {
			ours[i], theirs[i] = theirs[i], ours[i]
		}
	}
	if err = errors.Join(errs[:]...); err == nil {
		err = start(theirs)
	}
	if err != nil {
		ours.close()
	}
	return ours, err
}

// connect gets a keeper for a command.
func connect(how plan, cmd sandbox.Command) (*process, error) {
	ours, err := how.spawn()
	if err != nil {
		return nil, err
	}
	return &process{
		feed: startFeed(ours[inputPipe], cmd), orders: ours[ordersPipe], reports: ours[reportsPipe],
		output: startRelay(ours[outputPipe], cmd.Output), errors: startRelay(ours[errorsPipe], cmd.Stderr),
		ended: how.ended, notes: cmp.Or(cmd.Stderr, cmd.Output), job: cmd.Job, started: make(chan error, 1), exited: make(chan struct{}), gone: make(chan struct{}),
	}, nil
}

// begin returns once the program runs, or cannot.
func (p *process) begin(job order) error {
	_ = gob.NewEncoder(p.orders).Encode(job) // a keeper that is gone shows in its reports
	return <-p.started
}

// supervise follows the keeper's reports, and returns when the command's whole tree is gone.
func (p *process) supervise(lifetimes ...context.Context) {
	defer close(p.gone)
	if p.ended != nil {
		defer p.ended()
	}
	defer p.keeper.Store(0)
	defer p.reports.Close()
	defer p.orders.Close()
	for _, ctx := range lifetimes {
		defer context.AfterFunc(ctx, func() {
			p.orders.Close()
			_ = p.reports.SetReadDeadline(time.Now().Add(patience))
		})()
	}
	reports := gob.NewDecoder(p.reports)
	last, err := receive(reports)
	p.keeper.Store(int64(last.Keeper))
	p.started <- err
	if err == nil {
		last, err = receive(reports)
	}
	p.keeper.Store(int64(last.Keeper))
	p.code, p.err = last.Code, err
	p.endInput()
	p.conclude(last, p.output.finish()+p.errors.finish())
	close(p.exited)
	_, _ = io.Copy(io.Discard, p.reports)
}

// conclude ends the output with the box's notes, each on a line of its own.
func (p *process) conclude(last report, tail string) {
	var notes []string
	if last.Outgrown {
		notes = append(notes, "It was killed for using too much memory.")
	}
	if p.explain != nil {
		notes = append(notes, p.explain(tail, last.Code)...)
	}
	if p.notes == nil || len(notes) == 0 {
		return
	}
	if tail != "" && !strings.HasSuffix(tail, "\n") {
		fmt.Fprintln(p.notes)
	}
	for _, note := range notes {
		fmt.Fprintln(p.notes, "[sandbox]", plaintext.Quote(note))
	}
}

func receive(reports *gob.Decoder) (report, error) {
	var r report
	if err := reports.Decode(&r); err != nil {
		return r, fmt.Errorf("the sandbox's helper ended without an answer: %w", err)
	}
	if r.Failure != "" {
		return r, errors.New(r.Failure)
	}
	return r, nil
}

func (p *process) Wait() (int, error) {
	<-p.exited
	return p.code, p.err
}
