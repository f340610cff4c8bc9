package app

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
	tools "github.com/lintel/lintel/modules/tools/contract"
)

// Handlers performs the clients' operations on subagents.
func (c *Crew) Handlers() []protocol.Handler {
	directing := func(op protocol.Op[protocol.SubagentRef, protocol.Empty], do func(*member) error) protocol.Handler {
		return protocol.Handle(op, func(_ context.Context, ref protocol.SubagentRef) (protocol.Empty, error) {
			_, _, err := c.direct(ref.Agent, do)
			return protocol.Empty{}, err
		})
	}
	return []protocol.Handler{
		protocol.Handle(protocol.SubagentList, func(context.Context, protocol.ThreadRef) (page protocol.Page[protocol.Subagent], err error) {
			page.Data, err = c.list()
			return page, err
		}),
		directing(protocol.SubagentInterrupt, (*member).stop),
		directing(protocol.SubagentClose, (*member).close),
	}
}

// listens says why a member takes no message.
func (m *member) listens(message string) error {
	switch info := m.state(); {
	case strings.TrimSpace(message) == "":
		return errors.New("the message is empty")
	case m.silent:
		return fmt.Errorf("%s works for a workflow or another part of Lintel, and takes no messages", info.Name)
	case info.Status == protocol.SubagentClosed:
		return fmt.Errorf("%s is closed; call resume_agent first", info.Name)
	case info.Status == protocol.SubagentPending:
		return fmt.Errorf("%s is still starting", info.Name)
	}
	return nil
}

func (m *member) message(ctx context.Context, _ tools.Turn, message string) error {
	m.orders.Lock()
	defer m.orders.Unlock()
	if err := m.listens(message); err != nil || m.steer(ctx, message) {
		return err
	}
	m.crew.mu.Lock()
	defer m.crew.mu.Unlock()
	if len(m.held) == maxMail {
		return errors.New("it has too many unread messages")
	}
	m.held = append(m.held, message)
	return nil
}

func (m *member) followUp(ctx context.Context, turn tools.Turn, message string) error {
	m.orders.Lock()
	defer m.orders.Unlock()
	if err := m.listens(message); err != nil || m.steer(ctx, message) {
		return err
	}
	m.await() // a turn that takes no input is ending
	if err := m.crew.reserve(); err != nil {
		return err
	}
	return m.begin(ctx, turn, message, nil)
}

func (m *member) stop() error {
	m.interrupt()
	m.await()
	return nil
}

func (m *member) resume() error {
	m.orders.Lock()
	defer m.orders.Unlock()
	if m.state().Status != protocol.SubagentClosed {
		return nil
	}
	if m.crew.Thread.Ephemeral {
		return errors.New("this thread keeps no logs, so a closed subagent is gone; start another")
	}
	m.update(func() { m.info.Status = protocol.SubagentInterrupted })
	return nil
}
