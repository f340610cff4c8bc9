package adapters

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"slices"
	"sync"

	"github.com/lintel/lintel/contracts/protocol"
	disk "github.com/lintel/lintel/modules/disk/contract"
	sandbox "github.com/lintel/lintel/modules/sandbox/contract"
	"github.com/lintel/lintel/modules/sandbox/domain"
)

// enclosure is one way in which a platform confines a thread's commands.
type enclosure interface {
	// ensure sets it up, and reports whether it had to.
	ensure() (fresh bool, err error)
	// plan says how to start a command, with these secret files hidden.
	plan(level protocol.SandboxMode, masks []string) plan
	// test tries it on this machine.
	test() error
	// network is nil if commands have none.
	network() network
	close() error
}

// network is the loopback interface that confined commands see.
type network interface {
	listen(port int) (net.Listener, error)
	dial(port int) (net.Conn, error)
	// shared reports whether it is the host's own.
	shared() bool
}

// plan is how to start one command.
type plan struct {
	spawn       func() (keeperEnds, error)
	ended       func() // if set, it is called when the keeper from spawn is gone
	confinement *confinement
	variables   []string
	explain     func(output string, code int, advice string) (notes []string)
}

// rehearse runs argv under a plan. With no argv it goes through every step of confinement but the
// last: containers and security modules forbid single steps, so nothing less tells whether it works.
func (how plan) rehearse(argv ...string) (code int, err error) {
	p, err := connect(how, sandbox.Command{})
	if err != nil {
		return 0, err
	}
	go p.supervise(context.Background())
	if err := p.begin(order{Argv: argv, Dir: "/", Env: how.variables, Confinement: how.confinement}); err != nil {
		return 0, err
	}
	return p.Wait()
}

// cell confines one thread's commands in the best enclosure that works on this machine.
type cell struct {
	layout   func() *layout
	secrets  func() *secrets
	git      func() gitSettings
	proxy    *proxy
	confines func() error

	mu        sync.Mutex
	enclosure enclosure // nil if none works
	closed    bool
	proxyEnv  []string
	inside    []net.Listener
	forwards  map[int]net.Listener
	controls  controlStamps
}

func newCell(layout func() *layout, secrets func() *secrets, proxy *proxy) *cell {
	c := &cell{layout: layout, secrets: secrets, proxy: proxy}
	c.git = sync.OnceValue(func() gitSettings { return readGitSettings(layout()) })
	c.confines = sync.OnceValue(c.choose)
	return c
}

func (c *cell) choose() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	const cannot = "commands cannot be confined on this machine: %w"
	l := c.layout()
	if c.closed {
		return errClosed
	}
	if slices.Contains(l.roots, "/") { // a mount on the root would offer an unmasked copy of it at /..
		return fmt.Errorf(cannot, errors.New("the workspace is the whole file system"))
	}
	go func() { // meanwhile, what the first command will need
		go c.git()
		now, _ := c.secrets().find()
		c.secrets().masks(now.files)
	}()
	try := func(e enclosure) error {
		_, err := e.ensure()
		if err == nil {
			err = e.test()
		}
		if err != nil {
			return errors.Join(err, e.close())
		}
		c.enclosure = e
		return nil
	}
	best, readOnly, err := enclosures(l)
	if err == nil {
		err = try(best)
	}
	switch {
	case err == nil:
		return nil
	case readOnly != nil && try(readOnly) == nil:
		return fmt.Errorf("commands that write cannot be confined on this machine: %w (%w)", err, sandbox.ErrReadOnly)
	}
	return fmt.Errorf(cannot, err)
}

// shadows reports whether commands have changed path in an overlay.
func (c *cell) shadows(path string) bool {
	c.mu.Lock()
	overlays, ok := c.enclosure.(interface{ shadows(path string) bool })
	c.mu.Unlock()
	return ok && overlays.shadows(path)
}

// ready replaces what died with a killed holder. The caller holds mu.
func (c *cell) ready() error {
	if c.closed {
		return errClosed
	}
	fresh, err := c.enclosure.ensure()
	if inside := c.enclosure.network(); err == nil && inside != nil && (fresh || c.proxyEnv == nil) {
		closeAll(c.inside)
		c.inside, c.proxyEnv, err = c.proxy.open(inside, c.layout())
	}
	return err
}

// plan is told whether earlier commands still run, and so may have changed things since their exit.
func (c *cell) plan(level protocol.SandboxMode, busy bool) (plan, error) {
	if err := c.confines(); err != nil && (level != protocol.SandboxReadOnly || !errors.Is(err, sandbox.ErrReadOnly)) {
		return plan{}, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.ready(); err != nil {
		return plan{}, err
	}
	now, err := c.secrets().find()
	if err != nil {
		return plan{}, err
	}
	masks, exclusions := c.secrets().masks(now.files)
	how := c.enclosure.plan(level, masks)
	how.variables = append(how.variables, c.proxyEnv...)
	if exclusions != "" {
		own, _ := readSmall(c.git().excludes)
		path, err := c.layout().share(own + "\n" + exclusions)
		if err != nil {
			return plan{}, err
		}
		how.variables = append(how.variables, domain.GitSetting(os.Getenv("GIT_CONFIG_COUNT"), "core.excludesFile", path)...)
	}
	if !busy || c.controls == nil {
		c.controls = c.stampControls(now)
	}
	refusals, upstream, proxied := c.proxy.refusalsFromNow(), watchUpstream(c.layout()), c.proxyEnv != nil
	how.explain = func(output string, code int, advice string) []string {
		denied := append(upstream(), domain.Denials(output, code != 0, proxied, how.confinement.Mounts, how.confinement.Temp, refusals())...)
		if len(denied) > 0 && advice != "" {
			denied = append(denied, advice)
		}
		return append(c.changedControls(), denied...)
	}
	return how, nil
}

func (c *cell) stampControls(now findings) controlStamps {
	paths := append(controlsIn(c.layout().repository), c.git().controls...)
	for _, entry := range now.repositories {
		if folder := gitFolder(entry); folder != entry {
			paths = append(append(paths, entry), controlsIn(folder)...)
		} else if folder != c.layout().repository {
			paths = append(paths, controlsIn(disk.Resolved(folder))...)
		}
	}
	return stampControls(paths)
}

func (c *cell) changedControls() []string {
	now, _ := c.secrets().find()
	c.mu.Lock()
	defer c.mu.Unlock()
	before := c.controls
	c.controls = c.stampControls(now)
	if changed := c.controls.changedSince(before); len(changed) > 0 {
		return []string{"Changed, and able to make git run code outside the sandbox: " + domain.List(changed) + ". Tell the user."}
	}
	return nil
}

// forward takes the same port on the host if it is free, since pages often name their own.
func (c *cell) forward(port int) (string, error) {
	if c.confines() != nil { // then a server can only have run outside
		return loopback(port), nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.ready(); err != nil {
		return "", err
	}
	inside := c.enclosure.network()
	if inside.shared() {
		return loopback(port), nil
	}
	if known := c.forwards[port]; known != nil {
		return known.Addr().String(), nil
	}
	listener, err := net.Listen("tcp", loopback(port))
	if err != nil {
		if listener, err = net.Listen("tcp", loopback(0)); err != nil {
			return "", err
		}
	}
	if c.forwards == nil {
		c.forwards = map[int]net.Listener{}
	}
	c.forwards[port] = listener
	go c.proxy.accept(listener, func(client net.Conn) {
		if server, err := inside.dial(port); err == nil {
			splice(client, client, server)
		}
	})
	return listener.Addr().String(), nil
}

func (c *cell) close() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.closed = true
	closeAll(c.inside)
	for _, listener := range c.forwards {
		listener.Close()
	}
	if c.enclosure == nil {
		return nil
	}
	return c.enclosure.close()
}

func closeAll(listeners []net.Listener) {
	for _, listener := range listeners {
		listener.Close()
	}
}

func loopback(port int) string { return fmt.Sprint("127.0.0.1:", port) }
