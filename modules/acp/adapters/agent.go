package adapters

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	wire "github.com/coder/acp-go-sdk"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/modules/acp/domain"
	version "github.com/lintel/lintel/modules/version/contract"
)

// agent answers an editor's requests.
type agent struct {
	editor  *wire.AgentSideConnection
	connect func() protocol.Client
	opening protocol.Opening
	// forms says that the editor can ask the user for text.
	forms atomic.Bool

	mu       sync.Mutex
	sessions map[wire.SessionId]*session
}

func (a *agent) Initialize(_ context.Context, request wire.InitializeRequest) (wire.InitializeResponse, error) {
	elicitation := request.ClientCapabilities.Elicitation
	a.forms.Store(elicitation != nil && elicitation.Form != nil)
	return wire.InitializeResponse{
		ProtocolVersion: 1,
		AgentInfo:       &wire.Implementation{Name: "lintel", Title: new("Lintel"), Version: version.Running().Number},
		AgentCapabilities: wire.AgentCapabilities{
			LoadSession:        true,
			McpCapabilities:    wire.McpCapabilities{Http: true},
			PromptCapabilities: wire.PromptCapabilities{Image: true, EmbeddedContext: true},
			SessionCapabilities: wire.SessionCapabilities{
				AdditionalDirectories: &wire.SessionAdditionalDirectoriesCapabilities{},
				List:                  &wire.SessionListCapabilities{},
				Resume:                &wire.SessionResumeCapabilities{},
				Close:                 &wire.SessionCloseCapabilities{},
				Delete:                &wire.SessionDeleteCapabilities{},
			},
		},
	}, nil
}

func (*agent) Authenticate(context.Context, wire.AuthenticateRequest) (wire.AuthenticateResponse, error) {
	return wire.AuthenticateResponse{}, refusal(protocol.Errorf(protocol.CodeInvalid, "run 'lintel login' in a terminal to set up a model"))
}

func (*agent) Logout(context.Context, wire.LogoutRequest) (wire.LogoutResponse, error) {
	return wire.LogoutResponse{}, wire.NewMethodNotFound(wire.AgentMethodLogout)
}

func (a *agent) session(id wire.SessionId) (*session, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if s := a.sessions[id]; s != nil {
		return s, nil
	}
	return nil, protocol.Errorf(protocol.CodeNotFound, "no session %q is open", id)
}

// replace makes next, which may be nil, the session of an id, and closes the one before it.
func (a *agent) replace(id wire.SessionId, next *session) error {
	a.mu.Lock()
	old := a.sessions[id]
	if delete(a.sessions, id); next != nil {
		a.sessions[id] = next
	}
	a.mu.Unlock()
	if old == nil {
		return nil
	}
	return old.close()
}

func (a *agent) closeAll() (err error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, s := range a.sessions {
		err = errors.Join(err, s.close())
	}
	clear(a.sessions)
	return err
}

func (a *agent) Prompt(ctx context.Context, request wire.PromptRequest) (wire.PromptResponse, error) {
	s, err := a.session(request.SessionId)
	if err != nil {
		return wire.PromptResponse{}, refusal(err)
	}
	input, err := domain.Input(request.Prompt)
	if err != nil {
		return wire.PromptResponse{}, refusal(err)
	}
	turn, err := s.run(ctx, input)
	switch {
	case ctx.Err() != nil || turn.Status == protocol.TurnInterrupted:
		return wire.PromptResponse{StopReason: wire.StopReasonCancelled}, nil
	case err != nil:
		return wire.PromptResponse{}, refusal(err)
	case turn.Error != nil:
		return wire.PromptResponse{}, refusal(turn.Error)
	}
	return wire.PromptResponse{StopReason: wire.StopReasonEndTurn}, nil
}

// Cancel ends a turn that the engine started by itself. For a prompt's, the library ends the context.
func (a *agent) Cancel(ctx context.Context, request wire.CancelNotification) error {
	if s, err := a.session(request.SessionId); err == nil {
		s.interruptUnprompted(ctx)
	}
	return nil
}

func (a *agent) SetSessionMode(ctx context.Context, request wire.SetSessionModeRequest) (wire.SetSessionModeResponse, error) {
	_, err := a.choose(ctx, request.SessionId, wire.SessionConfigId(wire.SessionConfigOptionCategoryMode), string(request.ModeId))
	return wire.SetSessionModeResponse{}, refusal(err)
}

func (a *agent) SetSessionConfigOption(ctx context.Context, request wire.SetSessionConfigOptionRequest) (wire.SetSessionConfigOptionResponse, error) {
	if request.ValueId == nil {
		return wire.SetSessionConfigOptionResponse{}, refusal(protocol.Errorf(protocol.CodeInvalid, "no option is a switch"))
	}
	choices, err := a.choose(ctx, request.ValueId.SessionId, request.ValueId.ConfigId, string(request.ValueId.Value))
	return wire.SetSessionConfigOptionResponse{ConfigOptions: choices}, refusal(err)
}

func (a *agent) choose(ctx context.Context, id wire.SessionId, picker wire.SessionConfigId, value string) ([]wire.SessionConfigOption, error) {
	s, err := a.session(id)
	if err != nil {
		return nil, err
	}
	change, err := domain.Chosen(picker, value)
	if err != nil {
		return nil, err
	}
	s.listen()
	changed, err := protocol.Call(ctx, s.client, protocol.ThreadSetupSet, protocol.ThreadSetupSetParams{ThreadID: string(id), Setup: change})
	return domain.Choices(changed.Thread.Setup, s.models), err
}

func (a *agent) ListSessions(ctx context.Context, request wire.ListSessionsRequest) (wire.ListSessionsResponse, error) {
	client := a.connect()
	defer client.Close()
	none := new(string)
	page, err := protocol.Call(ctx, client, protocol.ThreadList, protocol.ThreadListParams{Cwd: *cmp.Or(request.Cwd, none), Cursor: *cmp.Or(request.Cursor, none)})
	list := wire.ListSessionsResponse{Sessions: []wire.SessionInfo{}}
	for _, thread := range page.Data {
		list.Sessions = append(list.Sessions, wire.SessionInfo{
			SessionId: wire.SessionId(thread.ID), Cwd: thread.Cwd, AdditionalDirectories: thread.AddDirs,
			Title: new(cmp.Or(thread.Name, thread.Preview)), UpdatedAt: new(time.Unix(thread.UpdatedAt, 0).UTC().Format(time.RFC3339)),
		})
	}
	if page.NextCursor != "" {
		list.NextCursor = &page.NextCursor
	}
	return list, refusal(err)
}

func (a *agent) CloseSession(_ context.Context, request wire.CloseSessionRequest) (wire.CloseSessionResponse, error) {
	return wire.CloseSessionResponse{}, refusal(a.replace(request.SessionId, nil))
}

// DeleteSession archives the thread: the editor asks to have it off its list, not for its log to go.
func (a *agent) DeleteSession(ctx context.Context, request wire.DeleteSessionRequest) (wire.DeleteSessionResponse, error) {
	client := a.connect()
	defer client.Close()
	err := a.replace(request.SessionId, nil)
	if err == nil {
		_, err = protocol.Call(ctx, client, protocol.ThreadArchive, protocol.ThreadRef{ThreadID: string(request.SessionId)})
	}
	return wire.DeleteSessionResponse{}, refusal(err)
}
