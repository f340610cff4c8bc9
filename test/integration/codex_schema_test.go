//go:build integration

package integration

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/lintel/lintel/test/programs"
	"github.com/lintel/lintel/test/puppet"
	scripted "github.com/lintel/lintel/tools/scripted/contract"
)

// codexClient speaks Codex's dialect, and checks every message in both directions against Codex's schema.
type codexClient struct {
	t       *testing.T
	dir     string
	schemas map[string]*jsonschema.Resolved
	in      io.Writer
	out     *json.Decoder
	seen    map[string]bool // methods, types of item, and both items and goals as TYPE:STATUS
	ended   int             // turns
	lastID  int
}

type jsonObject = map[string]any

func newCodexClient(t *testing.T) *codexClient {
	c := &codexClient{t: t, dir: t.TempDir(), schemas: map[string]*jsonschema.Resolved{}, seen: map[string]bool{}}
	generate := exec.Command("unshare", "--user", "--map-current-user", "--net", filepath.Join(os.Getenv("LINTEL_TEST_TOOLS"), "bin", "codex"), "app-server", "generate-json-schema", "--out", c.dir)
	generate.Env = append(os.Environ(), "CODEX_HOME="+t.TempDir())
	c.check(generate.Run())
	return c
}

// start runs a server and greets it.
func (c *codexClient) start(cmd *exec.Cmd) (hangUp func()) {
	in, err := cmd.StdinPipe()
	c.check(err)
	out, err := cmd.StdoutPipe()
	c.check(err)
	c.check(cmd.Start())
	c.in, c.out = in, json.NewDecoder(bufio.NewReader(out))

	c.call("initialize", "v1/Initialize", `{"clientInfo":{"name":"test","version":"1"}}`)
	c.send("ClientNotification", `{"method":"initialized"}`)
	return func() {
		c.check(in.Close())
		c.check(cmd.Wait())
	}
}

func (c *codexClient) check(err error) {
	c.t.Helper()
	if err != nil {
		c.t.Fatal(err)
	}
}

func (c *codexClient) validate(name string, value any) {
	c.t.Helper()
	if c.schemas[name] == nil {
		data, err := os.ReadFile(filepath.Join(c.dir, name+".json"))
		c.check(err)
		var schema jsonschema.Schema
		c.check(json.Unmarshal(data, &schema))
		c.schemas[name], err = schema.Resolve(nil)
		c.check(err)
	}
	if err := c.schemas[name].Validate(value); err != nil {
		c.t.Errorf("not a %s: %v\n%.500v", name, value, err)
	}
}

func (c *codexClient) send(schema, message string) {
	var value any
	c.check(json.Unmarshal([]byte(message), &value))
	c.validate(schema, value)
	_, err := fmt.Fprintln(c.in, strings.ReplaceAll(message, "\n", ""))
	c.check(err)
}

// read says yes to each request of the server.
func (c *codexClient) read() (message jsonObject) {
	c.check(c.out.Decode(&message))
	method, _ := message["method"].(string)
	switch c.seen[method] = true; {
	case method == "":
		c.validate("JSONRPCMessage", message)
	case message["id"] != nil:
		c.validate("ServerRequest", message)
		c.send("JSONRPCResponse", fmt.Sprintf(`{"id":%q,"result":%s}`, message["id"], map[bool]string{
			true: `{"answers":{"colour":{"answers":["teal"]}}}`, false: `{"decision":"accept"}`}[method == "item/tool/requestUserInput"]))
	default:
		c.validate("ServerNotification", message)
		if item, ok := message["params"].(jsonObject)["item"].(jsonObject); ok {
			c.seen[item["type"].(string)] = true
			c.seen[fmt.Sprint(item["type"], ":", item["status"])] = true
		}
		if goal, ok := message["params"].(jsonObject)["goal"].(jsonObject); ok {
			c.seen[fmt.Sprint("goal:", goal["status"])] = true
		}
		if method == "turn/completed" {
			c.ended++
		}
	}
	return message
}

// call gives the id of the thread or turn in the result, if there is one.
func (c *codexClient) call(method, response, params string, args ...any) string {
	c.t.Helper()
	c.lastID++
	c.send("ClientRequest", fmt.Sprintf(`{"id":%d,"method":%q,"params":%s}`, c.lastID, method, fmt.Sprintf(params, args...)))
	message := c.read()
	for message["method"] != nil {
		message = c.read()
	}
	result, ok := message["result"].(jsonObject)
	if !ok {
		c.t.Fatalf("%s: %v", method, message)
	}
	c.validate(response+"Response", result)
	for _, name := range []string{"thread", "turn"} {
		if named, ok := result[name].(jsonObject); ok {
			return named["id"].(string)
		}
	}
	return ""
}

func (c *codexClient) finish(turns int) {
	for c.ended < turns {
		c.read()
	}
}

func TestCodexSchema(t *testing.T) {
	arrived := make(chan struct{})
	plan := callsTool("update_plan", `{"plan":[{"step":"Make it","status":"in_progress"}]}`)
	plan.Reasoning = "Let me think."
	_, work := servedHome(t,
		plan,
		callsTool("apply_patch", `{"input":"*** Begin Patch\n*** Add File: made\n+yes\n*** End Patch"}`),
		callsTool("exec_command", `{"cmd":"cat made | tee copy"}`),
		callsTool("request_user_input", `{"questions":[{"id":"colour","header":"Colour","question":"Which?"}]}`),
		callsTool("read_file", `{"path":"made"}`),
		scripted.Reply{Status: 503, Headers: map[string]string{"Retry-After": "0"}},
		scripted.Reply{Text: "Made.", Deltas: 3},
		scripted.Reply{Status: 400, Body: `{"error":{"message":"too rude"}}`},
		scripted.Reply{Arrived: arrived, Gate: make(chan struct{})},
		scripted.Reply{Text: "A summary.", Rewrite: true},
	)
	c := newCodexClient(t)
	skill := filepath.Join(work, ".agents", "skills", "tidy")
	c.check(os.MkdirAll(skill, 0o755))
	c.check(os.WriteFile(filepath.Join(skill, "SKILL.md"), []byte("---\nname: tidy\ndescription: Tidy up.\n---\nTidy up.\n"), 0o644))

	cmd := exec.CommandContext(t.Context(), filepath.Join(programs.Dir(t), "lintel"), "-C", work, "-c", "mode=build", "app-server")
	hangUp := c.start(cmd)
	c.call("account/read", "v2/GetAccount", `{}`)
	c.call("model/list", "v2/ModelList", `{"includeHidden":false}`)
	c.call("skills/list", "v2/SkillsList", `{"cwds":[%q]}`, work)
	thread := c.call("thread/start", "v2/ThreadStart", `{"model":"scripted","modelProvider":"test","sandbox":null,"developerInstructions":"Be brief."}`)
	say := func() string {
		return c.call("turn/start", "v2/TurnStart", `{"threadId":%q,"sandboxPolicy":{"type":"workspaceWrite"},
			"input":[{"type":"text","text":"Go."},{"type":"skill","name":"tidy","path":%q}]}`, thread, skill)
	}
	say()
	c.finish(1)
	failed := say()
	c.finish(2)
	held := say()
	<-arrived
	c.call("turn/steer", "v2/TurnSteer", `{"threadId":%q,"expectedTurnId":%q,"input":[{"type":"text","text":"Faster."}]}`, thread, held)
	c.call("thread/resume", "v2/ThreadResume", `{"threadId":%q}`, thread)
	c.call("turn/interrupt", "v2/TurnInterrupt", `{"threadId":%q,"turnId":%q}`, thread, held)
	c.finish(3)
	c.call("thread/compact/start", "v2/ThreadCompactStart", `{"threadId":%q}`, thread)
	c.finish(4)
	c.call("thread/name/set", "v2/ThreadSetName", `{"threadId":%q,"name":"Making"}`, thread)
	c.call("thread/read", "v2/ThreadRead", `{"threadId":%q,"includeTurns":true}`, thread)
	c.call("thread/turns/list", "v2/ThreadTurnsList", `{"threadId":%q,"limit":2}`, thread)
	c.call("thread/list", "v2/ThreadList", `{"cwd":[%q]}`, work)
	c.call("thread/fork", "v2/ThreadFork", `{"threadId":%q}`, thread)
	c.call("thread/revert", "v2/ThreadRevert", `{"threadId":%q,"beforeTurnId":%q}`, thread, failed)
	c.call("thread/unsubscribe", "v2/ThreadUnsubscribe", `{"threadId":%q}`, thread)
	c.call("thread/archive", "v2/ThreadArchive", `{"threadId":%q}`, thread)
	c.call("thread/unarchive", "v2/ThreadUnarchive", `{"threadId":%q}`, thread)
	hangUp()

	for name := range strings.FieldsSeq(`thread/started thread/status/changed thread/name/updated thread/tokenUsage/updated
		turn/started turn/completed turn/diff/updated turn/plan/updated item/started item/completed
		item/agentMessage/delta item/reasoning/textDelta item/commandExecution/outputDelta serverRequest/resolved error warning
		item/commandExecution/requestApproval item/fileChange/requestApproval item/tool/requestUserInput
		userMessage agentMessage reasoning commandExecution fileChange dynamicToolCall contextCompaction`) {
		if !c.seen[name] {
			t.Errorf("the run had no %s", name)
		}
	}
}

func TestCodexSchemaOfLongWork(t *testing.T) {
	stage, c := puppet.Start(t), newCodexClient(t)
	c.check(stage.Command("sh", "-c", "git init -q && git -c user.name=t -c user.email=t@example.test commit -qm Start --allow-empty && echo new >new").Run())
	hangUp := c.start(stage.Command("lintel", "-c", fmt.Sprintf("mcp_servers.good={url: %q}", puppet.ServeMCP(t)), "app-server"))
	thread := c.call("thread/start", "v2/ThreadStart", `{}`)
	for i, call := range [][2]string{
		{"mcp__good__greet", `{}`},
		{"spawn_agent", fmt.Sprintf(`{"task_name":"scout","message":%q}`, puppet.Call("mcp__good__greet", `{}`))},
		{"send_message", `{"target":"scout","message":"Note."}`},
		{"followup_task", `{"target":"scout","message":"More."}`},
		{"wait_agent", `{}`},
		{"list_agents", `{}`},
		{"interrupt_agent", `{"target":"scout"}`},
		{"close_agent", `{"target":"scout"}`},
		{"resume_agent", `{"target":"scout"}`},
	} {
		c.call("turn/start", "v2/TurnStart", `{"threadId":%q,"input":[{"type":"text","text":%q}]}`, thread, puppet.Call(call[0], call[1]))
		c.finish(i + 1)
	}
	turns := c.ended + 1
	c.call("review/start", "v2/ReviewStart", `{"threadId":%q,"target":{"type":"uncommittedChanges"}}`, thread)
	if c.finish(turns); !c.seen["exitedReviewMode"] {
		t.Error("a review that failed left the client in review mode")
	}
	c.call("review/start", "v2/ReviewStart", `{"threadId":%q,"target":{"type":"custom","instructions":%q}}`, thread, puppet.Review)
	turns++
	c.finish(turns)
	c.call("thread/goal/get", "v2/ThreadGoalGet", `{"threadId":%q}`, thread)
	c.call("thread/goal/set", "v2/ThreadGoalSet", `{"threadId":%q,"objective":"Finish.","status":"paused","tokenBudget":null}`, thread)
	c.call("thread/goal/set", "v2/ThreadGoalSet", `{"threadId":%q,"status":"active","tokenBudget":1}`, thread)
	c.finish(turns + 1)
	c.call("thread/goal/get", "v2/ThreadGoalGet", `{"threadId":%q}`, thread)
	c.call("thread/goal/clear", "v2/ThreadGoalClear", `{"threadId":%q}`, thread)
	c.call("thread/read", "v2/ThreadRead", `{"threadId":%q,"includeTurns":true}`, thread)
	for !c.seen["thread/goal/cleared"] {
		c.read()
	}
	hangUp()

	for name := range strings.FieldsSeq(`mcpToolCall:completed item/commandExecution/requestApproval collabAgentToolCall:completed
		enteredReviewMode dynamicToolCall:completed goal:paused goal:active goal:budgetLimited`) {
		if !c.seen[name] {
			t.Errorf("the run had no %s", name)
		}
	}
	if c.seen["collabAgentToolCall:failed"] {
		t.Error("an order to the subagent failed")
	}
}
