package app_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/lintel/lintel/modules/tools/app"
	tools "github.com/lintel/lintel/modules/tools/contract"
)

func TestDeferredTools(t *testing.T) {
	var late []tools.Tool
	for i := range 200 {
		late = append(late, define(fmt.Sprintf("mcp__hub__tool%d", i), tools.Traits{}, says("filler")))
	}
	for name, description := range map[string]string{"createIssue": "Opens a ticket.", "list_pulls": "Lists pull requests, which may mention issues.", "banned": "Creates issues."} {
		tool := define("mcp__hub__"+name, tools.Traits{}, says("ran "+name))
		tool.Description = description
		late = append(late, tool)
	}
	listed := 0
	s := newStage(t, app.Parts{
		Tools: []tools.Tool{define("plain", tools.Traits{}, says("")), define("unlisted", tools.Traits{Exposure: tools.Hidden}, says("ran unlisted"))},
		Keep:  func(tool tools.Tool) bool { return tool.Name != "mcp__hub__banned" },
		Sources: []tools.Source{
			{Hint: "the hub server", Prefix: "mcp__hub__", List: func(context.Context) ([]tools.Tool, error) { listed++; return late, nil }},
			{Hint: "the broken server", Prefix: "mcp__broken__", List: func(context.Context) ([]tools.Tool, error) { return nil, errors.New("it exited") }},
		},
	})
	specs, _ := json.Marshal(s.Specs())
	has(t, string(specs), "the hub server", "call_tool")
	if has(t, s.run(t.Context(), "unlisted")[0].Text, "ran unlisted"); listed > 0 || len(specs) > 1000 || strings.Contains(string(specs), "unlisted") {
		t.Errorf("listed %d times; the specs are %s", listed, specs)
	}

	found := s.run(t.Context(), `tool_search {"query":"creating issues"}`)[0].Text
	has(t, found, "list_pulls", "Not available: the broken server: it exited")
	if !strings.HasPrefix(found, "## mcp__hub__createIssue\n") || strings.Contains(found, "banned") {
		t.Errorf("found %s", found)
	}
	if named := s.run(t.Context(), `tool_search {"query":"mcp__hub__createIssue"}`)[0].Text; strings.Count(named, "## ") != 1 || !strings.Contains(named, "Related: mcp__hub__") {
		t.Errorf("found by its name: %s", named)
	}
	for call, want := range map[string]string{
		`mcp__hub__createIssue`: "ran createIssue",
		`call_tool {"name":"mcp__hub__list_pulls","arguments":{"ms":1}}`:             "ran list_pulls",
		`call_tool {"name":"mcp__hub__list_pulls","arguments":"{\"cmd\":\"deny\"}"}`: "a rule forbids it",
		`call_tool {"name":"mcp__hub__banned"}`:                                      "there is no tool",
		`call_tool {}`:                                                               "name",
		`mcp__broken__x`:                                                             "it exited",
		`tool_search {"query":"unlisted"}`:                                           "None of the 202 tools",
	} {
		has(t, s.run(t.Context(), call)[0].Text, want)
	}
	if after, _ := json.Marshal(s.Specs()); string(after) != string(specs) {
		t.Errorf("the specs changed to %s", after)
	}
}

func TestDuplicateName(t *testing.T) {
	tool := define("twin", tools.Traits{}, says(""))
	if _, err := app.New(app.Parts{Tools: []tools.Tool{tool, tool}}); err == nil {
		t.Error("two tools share a name")
	}
}
