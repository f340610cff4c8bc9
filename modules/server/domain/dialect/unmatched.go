package dialect

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
)

// liftConfig turns the settings in config into the parameters of the same meaning, unless those are given.
func liftConfig(given members) error {
	var config members
	if given["config"] != nil && json.Unmarshal(given["config"], &config) != nil {
		return errors.New("config must be an object")
	}
	parameters := map[string]string{
		"sandbox_mode": "sandbox", "approval_policy": "approvalPolicy", "approvals_reviewer": "approvalsReviewer",
		"model": "model", "model_provider": "modelProvider", "model_reasoning_effort": "effort",
	}
	for _, key := range slices.Sorted(maps.Keys(config)) {
		if name := parameters[key]; name == "" {
			return fmt.Errorf("config cannot set %s for one thread; use Lintel's settings, or start the server with -c", key)
		} else if given[name] == nil {
			given[name] = config[key]
		}
	}
	return nil
}

// unmatched looks for parameters of Codex that Lintel has no equal of. It refuses one without which the agent
// might do more than was meant, input would be lost or the result be wrong, and names the others.
func unmatched(method string, given members) (ignored []string, _ error) {
	var refused, harmless string
	switch method {
	case protocol.ThreadStart.Method, protocol.ThreadResume.Method, protocol.ThreadFork.Method, protocol.TurnStart.Method, protocol.TurnSteer.Method:
		refused = "permissions collaborationMode environments runtimeWorkspaceRoots disabledPluginIds serviceTier serviceTierForTurn toolOutput history path beforeTurnId"
		harmless = "baseInstructions developerInstructions additionalContext dynamicTools personality summary"
	case protocol.ThreadList.Method:
		refused = "includedThreadIds excludedThreadIds modelProviders sectionId projectId parentThreadId ancestorThreadId attachedToThreadId sortDirection"
		harmless = "sortKey sourceKinds"
	}
	asks := func(name string) bool {
		value := string(given[name])
		if value == "[]" {
			return name == "environments" || name == "includedThreadIds" // where it means none, not any
		}
		return !slices.Contains([]string{"", `""`, "{}", `"default"`, `"auto"`, `"desc"`, `"updated_at"`}, value)
	}
	for name := range strings.FieldsSeq(refused) {
		if asks(name) {
			return nil, fmt.Errorf("%s is not supported; leave it out", name)
		}
	}
	return slices.DeleteFunc(strings.Fields(harmless), func(name string) bool { return !asks(name) }), nil
}
