package app

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/lintel/lintel/contracts/protocol"
	plaintext "github.com/lintel/lintel/modules/plaintext/contract"
	subagent "github.com/lintel/lintel/modules/subagent/contract"
	tools "github.com/lintel/lintel/modules/tools/contract"
)

//go:embed spawn_agent.md
var spawnDescription string

const (
	defaultWait = 10 * time.Minute
	maxWait     = time.Hour
)

type spawnInput struct {
	TaskName     string          `json:"task_name" jsonschema:"a short name for the subagent"`
	Message      string          `json:"message"`
	AgentType    string          `json:"agent_type,omitempty" jsonschema:"a role"`
	Module       string          `json:"module,omitempty" jsonschema:"the one module of the architecture policy that it may write"`
	Worktree     bool            `json:"worktree,omitempty" jsonschema:"work in a copy of the repository, to be brought back with merge_worktree"`
	ForkContext  bool            `json:"fork_context,omitempty" jsonschema:"start with this conversation"`
	OutputSchema json.RawMessage `json:"output_schema,omitempty" jsonschema:"a JSON Schema that its answer must fit"`
}

type targetInput struct {
	Target string `json:"target" jsonschema:"the subagent's name"`
}

type messageInput struct {
	targetInput
	Message string `json:"message"`
}

type waitInput struct {
	TimeoutMs int64 `json:"timeout_ms,omitempty"`
	All       bool  `json:"all,omitempty" jsonschema:"wait until all have ended"`
}

// Sources holds the model's tools for steering subagents, unless the thread may have none. Roles
// are read when the model first looks for one of them.
func (c *Crew) Sources() []tools.Source {
	if c.Bounds.Depth >= *c.MaxSubagentDepth || *c.MaxSubagents < 1 {
		return nil
	}
	all := sync.OnceValue(c.tools)
	return []tools.Source{{Hint: "subagents (spawn_agent, wait_agent)", List: func(context.Context) ([]tools.Tool, error) { return all(), nil }}}
}

func (c *Crew) tools() []tools.Tool {
	description := spawnDescription + "Roles:"
	for _, role := range c.Roles() {
		description += "\n- " + role.Name + ": " + line(role.Description)
	}
	spawn := define("spawn_agent", "spawnAgent", description,
		func(in spawnInput) (string, string) { return in.TaskName, in.Message },
		func(ctx context.Context, turn tools.Turn, in spawnInput) (string, []protocol.Subagent, error) {
			if string(in.OutputSchema) == "null" {
				in.OutputSchema = nil
			}
			m, err := c.spawn(ctx, turn, subagent.Task{
				Name: in.TaskName, Role: in.AgentType, Prompt: in.Message, OutputSchema: in.OutputSchema, Module: in.Module, Worktree: in.Worktree, Fork: in.ForkContext,
			})
			if err != nil {
				return "", nil, err
			}
			info := m.state()
			return "Started " + info.Name + ".", []protocol.Subagent{info}, nil
		})
	spawn.Parallel = true
	return []tools.Tool{
		spawn,
		define("wait_agent", "wait", "Waits until a subagent ends, reports or asks something, and gives you that news.", func(waitInput) (_, _ string) { return }, c.wait),
		define("list_agents", "listAgents", "Lists your subagents, with the status and the last answer of each.", func(struct{}) (_, _ string) { return }, c.describe),
		order(c, "send_message", "sendMessage", "Sends a subagent a message, or the answer to its question. One that is idle gets it with its next task.", (*member).message),
		order(c, "followup_task", "followupTask", "Gives a subagent more to do. It remembers its earlier work.", (*member).followUp),
		command(c, "interrupt_agent", "interruptAgent", "Stops what a subagent is doing. It can be given another task.", (*member).stop),
		command(c, "close_agent", "closeAgent", "Stops a subagent, and keeps it from taking more tasks until resume_agent.", (*member).close),
		command(c, "resume_agent", "resumeAgent", "Lets a subagent that was closed take tasks again.", (*member).resume),
	}
}

// define makes a tool whose calls are shown as a protocol.SubagentCall. Shown gives the name and the prompt
// in its input, and run the subagents that it concerned.
func define[In any](name, kind, description string, shown func(In) (target, prompt string), run func(context.Context, tools.Turn, In) (string, []protocol.Subagent, error)) tools.Tool {
	tool := tools.Define(name, description, func(_ context.Context, turn tools.Turn, in In) (tools.Action, error) {
		call := protocol.SubagentCall{Tool: kind, SenderThreadID: turn.ThreadID, ReceiverThreadIDs: []string{}, AgentsStates: map[string]protocol.SubagentState{}}
		target, prompt := shown(in)
		if call.Prompt = prompt; target != "" {
			call.Names = []string{target}
		}
		return tools.Action{Item: call, Run: func(ctx context.Context, _ tools.Grant) (tools.Result, error) {
			text, agents, err := run(ctx, turn, in)
			if err != nil {
				return tools.Result{}, err
			}
			done := call
			done.Names, done.AgentsStates = nil, map[string]protocol.SubagentState{}
			for _, agent := range agents {
				done.ReceiverThreadIDs, done.Names = append(done.ReceiverThreadIDs, agent.ID), append(done.Names, agent.Name)
				done.AgentsStates[agent.ID] = protocol.SubagentState{Status: agent.Status, Message: plaintext.Clip(agent.Message, 1000)}
			}
			value, err := json.Marshal(map[string]any{"text": text, "agents": agents})
			return tools.Result{Text: text, Value: value, Item: done}, err
		}}, nil
	})
	tool.Traits = tools.Traits{Exposure: tools.Deferred, Scope: tools.Thread, Heirs: tools.Readers}
	return tool
}

// order makes a tool that gives one subagent a message, and command one that needs none.
func order(c *Crew, name, kind, description string, do func(*member, context.Context, tools.Turn, string) error) tools.Tool {
	return define(name, kind, description, func(in messageInput) (string, string) { return in.Target, in.Message },
		func(ctx context.Context, turn tools.Turn, in messageInput) (string, []protocol.Subagent, error) {
			return c.direct(in.Target, func(m *member) error { return do(m, ctx, turn, in.Message) })
		})
}

func command(c *Crew, name, kind, description string, do func(*member) error) tools.Tool {
	return define(name, kind, description, func(in targetInput) (string, string) { return in.Target, "" },
		func(_ context.Context, _ tools.Turn, in targetInput) (string, []protocol.Subagent, error) {
			return c.direct(in.Target, do)
		})
}

func (c *Crew) direct(name string, do func(*member) error) (string, []protocol.Subagent, error) {
	m, err := c.find(name)
	if err == nil {
		err = do(m)
	}
	if err != nil {
		return "", nil, err
	}
	info := m.state()
	return fmt.Sprintf("Done. The status of %s is %s.", info.Name, info.Status), []protocol.Subagent{info}, nil
}

func (c *Crew) wait(ctx context.Context, _ tools.Turn, in waitInput) (string, []protocol.Subagent, error) {
	timeout := time.Duration(min(max(in.TimeoutMs, 0), maxWait.Milliseconds())) * time.Millisecond
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(timeout, defaultWait))
	defer cancel()
	news := c.collect(ctx, in.All)
	agents, err := c.list()
	return cmp.Or(news, "No subagent is at work, and you have had all their news."), agents, err
}

func (c *Crew) describe(context.Context, tools.Turn, struct{}) (string, []protocol.Subagent, error) {
	agents, err := c.list()
	var lines []string
	for _, agent := range agents {
		lines = append(lines, fmt.Sprintf("%s (%s): %s", agent.Name, agent.Status, cmp.Or(agent.Activity, plaintext.Clip(agent.Message, 1000), agent.Task)))
	}
	return cmp.Or(strings.Join(lines, "\n"), "There are no subagents."), agents, err
}
