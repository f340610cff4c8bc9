//go:build linux

package codex

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/lintel/lintel/test/puppet"
)

const within, beyond = "use_default", "require_escalated"

func TestAReviewerOtherThanTheUserStays(t *testing.T) {
	c := start(t, puppet.Start(t))
	c.must("thread/start", `"approvalPolicy":"on-request","approvalsReviewer":"auto_review"`)
	if !c.writes(within, "") || c.writes(beyond, "") {
		t.Error("the new thread has the wrong authority")
	}
	for _, method := range []string{"thread/resume", "thread/fork"} {
		if c = c.again(method); c.writes(beyond, "") {
			t.Errorf("after %s, the client's own yes let a command leave the sandbox", method)
		}
	}
	if !c.writes(beyond, `"approvalsReviewer":"user"`) {
		t.Error("the user was not asked")
	}
	if c.writes(within, `"approvalPolicy":"untrusted","approvalsReviewer":"auto_review"`) {
		t.Error("an untrusted command ran unreviewed")
	}
}

func TestSettingsHoldOverAStoredThread(t *testing.T) {
	for _, method := range []string{"thread/resume", "thread/fork"} {
		c := start(t, puppet.Start(t))
		c.must("thread/start", "")
		c.turn("Hello.", "")
		if c = c.again(method, "-c", "sandbox_mode=read-only"); c.writes(within, "") {
			t.Errorf("%s dropped -c", method)
		}
		c.turn("Hello.", `"sandboxPolicy":{"type":"workspaceWrite"}`)
		if c.must(method, ""); !c.writes(within, "") {
			t.Errorf("%s undid a later choice", method)
		}
	}
}

func TestConfigAndProviderTakeEffect(t *testing.T) {
	stage, other := puppet.Start(t), puppet.Start(t).Model
	c := start(t, stage, "-c", fmt.Sprintf("providers.other={base_url: %q}", other.URL()))
	c.must("thread/start", `"config":{"sandbox_mode":"read-only","model_provider":"other","model":"first"}`)
	if c.writes(within, "") {
		t.Error("the config's sandbox was dropped")
	}
	c.turn("Hello.", `"model":"second"`)
	if got := other.Requests(); len(got) != 3 || got[0].Model != "first" || got[2].Model != "second" {
		t.Errorf("the named provider got %d requests, and the usual one %d", len(got), len(stage.Model.Requests()))
	}
}

func TestNoNetworkAccessWithdrawsAllowedHosts(t *testing.T) {
	host := httptest.NewServer(http.NotFoundHandler())
	defer host.Close()
	port := host.URL[strings.LastIndex(host.URL, ":")+1:]
	c := start(t, puppet.Start(t), "-c", fmt.Sprintf("allowed_hosts=['localhost:%s']", port))
	c.must("thread/start", "")
	connect := puppet.Call("exec_command", fmt.Sprintf(`{"cmd":"exec 3<>/dev/tcp/127.0.0.1/%s; echo >&3; cat <&3"}`, port))
	for questions, members := range []string{"", `"sandboxPolicy":{"type":"workspaceWrite","networkAccess":false}`} {
		if c.turn(connect, members); c.asked != questions {
			t.Errorf("%d questions with {%s}", c.asked, members)
		}
	}
}

func TestWhatCannotHoldIsRefused(t *testing.T) {
	c := start(t, puppet.Start(t))
	c.must("thread/start", `"serviceTier":"default","config":{},"permissions":null`)
	c.turn("Hello.", `"disabledPluginIds":[],"parentTurnId":"label","personality":"friendly"`)
	for _, row := range [][3]string{
		{"thread/start", `"config":{"web_search":"disabled"}`, "web_search"},
		{"thread/start", `"modelProvider":"test"`, "needs a model"},
		{"thread/resume", `"permissions":":read-only"`, "permissions"},
		{"thread/fork", `"ephemeral":true`, "ephemeral"},
		{"turn/start", `"disabledPluginIds":["a"]`, "disabledPluginIds"},
		{"turn/start", `"toolOutput":{"name":"a","output":"b"}`, "toolOutput"},
		{"turn/start", `"collaborationMode":{"mode":"plan"}`, "collaborationMode"},
		{"thread/list", `"includedThreadIds":[]`, "includedThreadIds"},
	} {
		if refusal := c.call(row[0], row[1]); !strings.Contains(refusal, row[2]) {
			t.Errorf("%s {%s} gave %q", row[0], row[1], refusal)
		}
	}
}
