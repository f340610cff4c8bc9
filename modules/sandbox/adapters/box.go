package adapters

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/lintel/lintel/contracts/protocol"
	disk "github.com/lintel/lintel/modules/disk/contract"
	sandbox "github.com/lintel/lintel/modules/sandbox/contract"
	"github.com/lintel/lintel/modules/sandbox/domain"
)

var errClosed = errors.New("the sandbox is closed")

// scanDelay keeps the search for secrets out of the way of a thread's first request.
const scanDelay = 100 * time.Millisecond

type box struct {
	view
	jobs
	scope    sandbox.Scope
	known    []string // secret values
	uplink   *uplink
	proxy    *proxy
	cell     *cell
	scanning *time.Timer

	life    context.Context // ends with Close
	end     context.CancelFunc
	closing sync.RWMutex // keeps a command from starting while Close waits for the others
	keepers sync.WaitGroup
}

// Open gives a thread its box. It starts nothing: the cost comes with the first command.
func Open(scope sandbox.Scope) sandbox.Box {
	b := &box{scope: scope, known: slices.Clone(scope.Secrets)}
	for _, credential := range scope.Settings.Broker {
		value := strings.TrimSpace(credential.Value)
		b.known = append(b.known, value, value[strings.LastIndexByte(value, ' ')+1:]) // also without "Bearer"
	}
	b.life, b.end = context.WithCancel(context.Background())
	b.layout = sync.OnceValue(func() *layout { return survey(scope) })
	b.secrets = sync.OnceValue(func() *secrets {
		s := followSecrets(b.layout(), b.known)
		context.AfterFunc(b.life, s.close)
		return s
	})
	b.uplink = newUplink(b.life, scope)
	b.proxy = &proxy{uplink: b.uplink}
	b.cell = newCell(b.layout, b.secrets, b.proxy)
	b.scanning = time.AfterFunc(scanDelay, func() { b.current() })
	return b
}

func (b *box) Confines() error { return b.cell.confines() }

func (b *box) Reach(path string) sandbox.Access {
	path = filepath.Clean(path)
	access := b.reach(path)
	if access == sandbox.Readable && b.cell.shadows(path) {
		return sandbox.Shadowed
	}
	return access
}

func (b *box) Transport(why string) http.RoundTripper { return b.uplink.transport(why) }

func (b *box) Start(ctx context.Context, cmd sandbox.Command) (sandbox.Process, error) {
	if len(cmd.Argv) == 0 {
		return nil, errors.New("start a command: no program was named")
	}
	p, err := b.start(ctx, cmd)
	if err != nil {
		return nil, fmt.Errorf("start %s: %w", cmd.Argv[0], err)
	}
	return p, nil
}

func (b *box) start(ctx context.Context, cmd sandbox.Command) (*process, error) {
	b.closing.RLock()
	defer b.closing.RUnlock()
	if b.life.Err() != nil {
		return nil, errClosed
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	plan, err := b.plan(cmd)
	if err != nil {
		return nil, err
	}
	job := order{
		Argv: cmd.Argv, Dir: anchored(b.scope.Workspace, cmd.Dir), Confinement: plan.confinement, MaxMemory: cmd.MaxMemory,
		Terminal: cmd.TTY, Input: cmd.Input != nil, Errors: cmd.Stderr != nil,
	}
	if cmd.Sealed {
		job.Dir, job.Env = string(filepath.Separator), cmd.Env
	} else {
		job.Env = domain.Environment(os.Environ(), b.known, b.scope.Settings.AllowedVariables,
			slices.Concat([]string{"PWD=" + job.Dir}, plan.variables, cmd.Env))
	}
	p, err := connect(plan, cmd)
	if err != nil {
		return nil, err
	}
	p.confined = plan.confinement != nil
	p.explain = func(output string, code int) []string {
		defer b.outdate()
		if plan.explain == nil {
			return nil
		}
		return plan.explain(output, code, cmd.Advice)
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

func (b *box) plan(cmd sandbox.Command) (plan, error) {
	switch {
	case cmd.Sealed:
		return plan{spawn: spawnDirectly, confinement: &confinement{Sealed: disk.Resolved(cmd.Argv[0]), Landlock: landlockVersion()}}, nil
	case cmd.Level == protocol.SandboxFullAccess:
		return plan{spawn: spawnDirectly}, nil
	case cmd.Level == protocol.SandboxReadOnly, cmd.Level == protocol.SandboxWorkspaceWrite:
		if b.uplink.invalid != nil {
			return plan{}, b.uplink.invalid
		}
		return b.cell.plan(cmd.Level, len(b.alive()) > 0)
	}
	return plan{}, fmt.Errorf("unknown sandbox level %q", cmd.Level)
}

func spawnDirectly() (keeperEnds, error) {
	return openPipes(func(ends keeperEnds) error {
		cmd := ends.keeper()
		if err := cmd.Start(); err != nil {
			return err
		}
		go cmd.Wait() //nolint:errcheck // it only reaps: the outcome comes in reports
		return nil
	})
}

func (b *box) Forward(port int) (string, error) {
	if port < 1 || port > 65535 {
		return "", protocol.Errorf(protocol.CodeInvalid, "%d is no port", port)
	}
	if b.listensOutside(port) {
		return loopback(port), nil
	}
	address, err := b.cell.forward(port)
	if err != nil {
		return "", fmt.Errorf("forward port %d: %w", port, err)
	}
	return address, nil
}

func (b *box) Close() error {
	b.scanning.Stop()
	b.end()
	b.closing.Lock()
	defer b.closing.Unlock()
	b.keepers.Wait()
	err := b.cell.close()
	b.uplink.close()
	return cmp.Or(err, b.uplink.record.failure())
}
