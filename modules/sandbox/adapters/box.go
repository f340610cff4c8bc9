package adapters

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/lintel/lintel/contracts/protocol"
	sandbox "github.com/lintel/lintel/modules/sandbox/contract"
	"github.com/lintel/lintel/modules/sandbox/domain"
)

var errClosed = errors.New("the sandbox is closed")

type later struct{ sandbox.Box }

type box struct {
	later
	scope    sandbox.Scope
	layout   func() *layout
	holder   holder
	confines func() error

	life    context.Context // ends with Close
	end     context.CancelFunc
	closing sync.RWMutex // keeps a command from starting while Close waits for the others
	keepers sync.WaitGroup
	jobs
}

// Open is a sandbox.Open.
func Open(scope sandbox.Scope) sandbox.Box {
	b := &box{scope: scope}
	b.life, b.end = context.WithCancel(context.Background())
	b.layout = sync.OnceValue(func() *layout { return survey(scope) })
	b.confines = sync.OnceValue(b.rehearse)
	return b
}

func (b *box) Confines() error { return b.confines() }

// rehearse goes through every step of confinement with no program at the end: containers and
// security modules forbid single steps, so nothing less tells whether it works.
func (b *box) rehearse() error {
	p, err := b.start(context.Background(), sandbox.Command{Dir: "/", Level: protocol.SandboxReadOnly})
	if err == nil {
		_, err = p.Wait()
	}
	if err != nil {
		return fmt.Errorf("commands cannot be confined on this machine: %w", err)
	}
	return nil
}

func (b *box) Reach(path string) sandbox.Access {
	return b.layout().rules(protocol.SandboxWorkspaceWrite).Reach(filepath.Clean(path))
}

func (b *box) Start(ctx context.Context, cmd sandbox.Command) (sandbox.Process, error) {
	if len(cmd.Argv) == 0 {
		return nil, errors.New("start a command: no program was named")
	}
	var err error
	switch cmd.Level {
	case protocol.SandboxFullAccess:
	case protocol.SandboxReadOnly, protocol.SandboxWorkspaceWrite:
		err = b.Confines()
	default:
		err = fmt.Errorf("unknown sandbox level %q", cmd.Level)
	}
	var p sandbox.Process
	if err == nil {
		p, err = b.start(ctx, cmd)
	}
	if err != nil {
		return nil, fmt.Errorf("start %s: %w", cmd.Argv[0], err)
	}
	return p, nil
}

func (b *box) start(ctx context.Context, cmd sandbox.Command) (sandbox.Process, error) {
	b.closing.RLock()
	defer b.closing.RUnlock()
	if b.life.Err() != nil {
		return nil, errClosed
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	job := order{Argv: cmd.Argv, Dir: cmp.Or(cmd.Dir, b.scope.Workspace)}
	job.Terminal, job.Input, job.Errors = cmd.TTY, cmd.Stdin || cmd.Input != nil, cmd.Stderr != nil
	if !filepath.IsAbs(job.Dir) {
		job.Dir = filepath.Join(b.scope.Workspace, job.Dir)
	}
	variables := []string{"PWD=" + job.Dir}
	spawn := spawnUnconfined
	if cmd.Level != protocol.SandboxFullAccess {
		layout := b.layout()
		if err := b.holder.ensure(layout); err != nil {
			return nil, err
		}
		job.Confinement = &confinement{Mounts: layout.mounts(cmd.Level), Temp: layout.temp(), Landlock: landlockVersion()}
		variables = append(variables, layout.variables()...)
		spawn = b.holder.spawn
	}
	job.Env = domain.Environment(os.Environ(), b.scope.Secrets, append(variables, cmd.Env...))

	p, err := connect(spawn, cmd)
	if err != nil {
		return nil, err
	}
	ctx, p.stop = context.WithCancel(ctx)
	b.enlist(p)
	b.keepers.Go(func() {
		p.supervise(ctx, b.life)
		p.stop()
		b.dismiss(p)
	})
	return p, p.begin(job)
}

func spawnUnconfined(ends keeperEnds) error {
	cmd := ends.keeper()
	if err := cmd.Start(); err != nil {
		return err
	}
	go cmd.Wait() //nolint:errcheck // it only reaps: the outcome comes in reports
	return nil
}

func (b *box) Close() error {
	b.end()
	b.closing.Lock()
	defer b.closing.Unlock()
	b.keepers.Wait()
	return b.holder.close()
}

func (b *box) Redact(text string) string { return text }
