package adapters

import (
	"context"
	"sync"

	wire "github.com/coder/acp-go-sdk"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/modules/acp/domain"
)

// session is one thread as an editor sees it.
type session struct {
	id     wire.SessionId
	editor *wire.AgentSideConnection
	client protocol.Client
	models []protocol.Model
	// listen starts to pass events on. They wait until then, since an editor drops the updates of a
	// session whose id it has yet to learn.
	listen func()
	// closing ends first, which interrupts the prompt's turn, and ctx once the editor has seen that.
	closing, ctx context.Context
	stop, end    context.CancelFunc

	// prompting lets a prompt wait for the end of the one that it has cancelled.
	prompting sync.Mutex

	mu      sync.Mutex
	running string
	// awaited is the turn of the editor's prompt, and ended gets it when it is over.
	awaited string
	ended   chan protocol.Turn
}

func newSession(editor *wire.AgentSideConnection, client protocol.Client, thread protocol.Thread, models []protocol.Model, forms bool) *session {
	s := &session{id: wire.SessionId(thread.ID), editor: editor, client: client, models: models, ended: make(chan protocol.Turn, 1)}
	s.ctx, s.end = context.WithCancel(context.Background())
	s.closing, s.stop = context.WithCancel(s.ctx)
	setup := thread.Setup
	s.listen = sync.OnceFunc(func() { go s.pump(setup, forms) })
	return s
}

func (s *session) tell(updates []wire.SessionUpdate) {
	for _, update := range updates {
		// It fails only once the session has closed or the editor has gone.
		_ = s.editor.SessionUpdate(s.ctx, wire.SessionNotification{SessionId: s.id, Update: update})
	}
}

func (s *session) pump(setup protocol.Setup, forms bool) {
	defer s.end()
	transcript := domain.NewTranscript(setup.Cwd)
	asking := questions{session: s, forms: forms, open: map[string]func(protocol.Decision){}}
	for {
		event, err := s.client.Next(s.ctx)
		if err != nil {
			return
		}
		s.tell(transcript.Show(event.Body))
		switch body := event.Body.(type) {
		case protocol.ThreadChanged:
			s.tell(domain.Changed(setup, body.Thread.Setup, s.models))
			setup = body.Thread.Setup
		case protocol.ApprovalRequested:
			asking.ask(transcript, protocol.Approval(body))
		case protocol.ApprovalResolved:
			asking.resolve(body)
		case protocol.TurnStarted:
			s.note(body.Turn)
		case protocol.TurnCompleted:
			s.note(body.Turn)
		}
	}
}

// note follows a turn's start or end.
func (s *session) note(turn protocol.Turn) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if turn.Status == protocol.TurnInProgress {
		s.running = turn.ID
	} else if turn.ID == s.awaited {
		s.awaited = ""
		s.ended <- turn
	}
}

// run returns once the editor has had all the updates of the turn. When ctx ends, the turn is interrupted.
func (s *session) run(ctx context.Context, input []protocol.Input) (protocol.Turn, error) {
	s.prompting.Lock()
	defer s.prompting.Unlock()
	if ctx.Err() != nil || s.closing.Err() != nil {
		return protocol.Turn{Status: protocol.TurnInterrupted}, nil
	}
	s.listen()
	s.mu.Lock()
	started, err := protocol.Call(s.ctx, s.client, protocol.TurnStart, protocol.TurnStartParams{ThreadID: string(s.id), Input: input, Queue: true})
	s.awaited = started.Turn.ID
	s.mu.Unlock()
	if err != nil {
		return protocol.Turn{}, err
	}
	interrupt := func() { s.interrupt(s.ctx, started.Turn.ID) }
	defer context.AfterFunc(ctx, interrupt)()
	defer context.AfterFunc(s.closing, interrupt)()
	select {
	case turn := <-s.ended:
		return turn, nil
	case <-s.ctx.Done():
		return protocol.Turn{Status: protocol.TurnInterrupted}, nil
	}
}

func (s *session) interrupt(ctx context.Context, turn string) {
	// It fails only if the turn has ended by itself.
	_, _ = protocol.Call(ctx, s.client, protocol.TurnInterrupt, protocol.TurnInterruptParams{ThreadID: string(s.id), TurnID: turn})
}

func (s *session) interruptUnprompted(ctx context.Context) {
	s.mu.Lock()
	running, awaited := s.running, s.awaited
	s.mu.Unlock()
	if running != awaited {
		s.interrupt(ctx, running)
	}
}

// close ends the thread's work and leaves it.
func (s *session) close() error {
	s.stop()
	s.interruptUnprompted(s.ctx)
	s.prompting.Lock()
	defer s.prompting.Unlock()
	s.end()
	return s.client.Close()
}
