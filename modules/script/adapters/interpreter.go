package adapters

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/lintel/lintel/contracts/protocol"
	sandbox "github.com/lintel/lintel/modules/sandbox/contract"
	script "github.com/lintel/lintel/modules/script/contract"
)

// maxRequest leaves room for the largest picture that read_file gives.
const maxRequest = 32 << 20

// Interpreter runs each program in a child of its own, which is this binary.
type Interpreter struct {
	Box sandbox.Box
	// MaxMemory is in bytes. MaxBusy bounds the time in which a program does not wait for a reply.
	MaxMemory int64
	MaxBusy   time.Duration
}

// NewInterpreter has the usual limits.
func NewInterpreter(box sandbox.Box) Interpreter {
	return Interpreter{Box: box, MaxMemory: 256 << 20, MaxBusy: time.Minute}
}

// Run is a script.Run.
func (in Interpreter) Run(ctx context.Context, program script.Program, host script.Host) (protocol.JSON, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	requests, childOut := io.Pipe()
	defer requests.Close()
	var complaints firstBytes
	process, orders, err := in.start(ctx, sandbox.Command{Output: childOut, Stderr: &complaints, MaxMemory: in.MaxMemory})
	if err != nil {
		return nil, err
	}
	defer orders.Close()
	go func() {
		code, err := process.Wait()
		childOut.CloseWithError(in.death(code, err, complaints.String()))
	}()

	left := in.MaxBusy
	overdue := time.AfterFunc(left, func() { stop(fmt.Errorf("the script passed its limit of %v of computing", in.MaxBusy)) })
	defer overdue.Stop()
	since := time.Now()

	// A write fails only if the child is gone, and then the next read says why.
	out := json.NewEncoder(orders)
	_ = out.Encode(order{program, in.MaxMemory})
	lines := bufio.NewScanner(requests)
	lines.Buffer(nil, maxRequest)
	for lines.Scan() {
		var request script.Request
		if json.Unmarshal(lines.Bytes(), &request) != nil {
			continue // a child that is killed may leave half a line
		}
		switch request.Op {
		case opReturn:
			return request.Data, nil
		case opThrow:
			return nil, errors.New(request.Name)
		case opIdle:
			overdue.Stop()
			left -= time.Since(since)
			reply, err := host.Next(ctx)
			if err != nil {
				return nil, err
			}
			overdue.Reset(left)
			since = time.Now()
			_ = out.Encode(reply)
		default:
			if err := host.Take(request); err != nil {
				return nil, err
			}
		}
	}
	switch {
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case errors.Is(lines.Err(), bufio.ErrTooLong):
		return nil, fmt.Errorf("the script passed its limit of %d MiB for one value", maxRequest>>20)
	}
	return nil, lines.Err()
}

// start seals the child where the machine can. Elsewhere the limits hold all the same, and a script has no
// more access, because the interpreter offers none.
func (in Interpreter) start(ctx context.Context, cmd sandbox.Command) (process sandbox.Process, orders io.WriteCloser, err error) {
	self, err := os.Executable()
	if err != nil {
		return nil, nil, fmt.Errorf("find the interpreter: %w", err)
	}
	cmd.Argv, cmd.Level = []string{self, childArgument}, protocol.SandboxFullAccess
	for _, cmd.Sealed = range []bool{true, false} {
		cmd.Input, orders = io.Pipe()
		if process, err = in.Box.Start(ctx, cmd); err == nil {
			break
		}
		orders.Close()
	}
	return process, orders, err
}

// death explains a child that ended without a last word.
func (in Interpreter) death(code int, err error, complaints string) error {
	switch {
	case err != nil:
		return fmt.Errorf("run the interpreter: %w", err)
	case strings.Contains(complaints, "memory"), strings.Contains(complaints, "stack exceeds"):
		return fmt.Errorf("the script passed its limit of %d MiB of memory", in.MaxMemory>>20)
	}
	first, _, _ := strings.Cut(strings.TrimSpace(complaints), "\n")
	return fmt.Errorf("the interpreter ended with code %d: %s", code, first)
}

// firstBytes keeps the start of what is written to it.
type firstBytes struct{ kept []byte }

func (f *firstBytes) String() string { return string(f.kept) }

func (f *firstBytes) Write(p []byte) (int, error) {
	f.kept = append(f.kept, p[:min(len(p), 4096-len(f.kept))]...)
	return len(p), nil
}
