package adapters

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
	tools "github.com/lintel/lintel/modules/tools/contract"
	"github.com/lintel/lintel/modules/tools/domain"
)

//go:embed request_user_input.md
var requestUserInputDescription string

const maxQuestions = 4

type requestUserInputInput struct {
	Questions []struct {
		ID       string `json:"id,omitempty"`
		Header   string `json:"header,omitempty"`
		Question string `json:"question"`
		Options  []struct {
			Label       string `json:"label"`
			Description string `json:"description,omitempty"`
		} `json:"options,omitempty"`
	} `json:"questions"`
}

// RequestUserInput puts the model's own questions to the user.
func RequestUserInput() tools.Tool {
	tool := tools.Define("request_user_input", requestUserInputDescription, func(_ context.Context, turn tools.Turn, in requestUserInputInput) (tools.Action, error) {
		questions, err := in.questions()
		return tools.Action{Run: func(ctx context.Context, _ tools.Grant) (tools.Result, error) {
			answer := turn.Ask(ctx, protocol.Approval{Questions: questions})
			if !answer.Decision.Yes() {
				reason := cmp.Or(answer.Reason, "the user declined")
				text := "No answer (" + reason + "). Go on with your best judgement, and say what you assumed."
				return tools.Result{Text: text, Summary: domain.Declined(answer, "no answer"), Failed: true}, nil
			}
			var lines []string
			item := protocol.ToolUse{Tool: "request_user_input"}
			item.Arguments, _ = json.Marshal(in) // it came from JSON
			for _, q := range questions {
				words := cmp.Or(answer.Answers[q.ID], "(no answer)")
				lines, item.Answers = append(lines, q.Question+" "+words), append(item.Answers, words)
			}
			value, err := json.Marshal(answer.Answers)
			return tools.Result{Text: strings.Join(lines, "\n"), Summary: strings.Join(item.Answers, " · "), Item: item, Value: value}, err
		}}, err
	})
	tool.Scope, tool.Heirs = tools.Thread, tools.Readers
	return tool
}

func (in requestUserInputInput) questions() (questions []protocol.Question, err error) {
	if len(in.Questions) == 0 || len(in.Questions) > maxQuestions {
		return nil, fmt.Errorf("ask 1 to %d questions", maxQuestions)
	}
	taken := map[string]bool{}
	for i, q := range in.Questions {
		question := protocol.Question{ID: cmp.Or(q.ID, strconv.Itoa(i+1)), Header: q.Header, Question: q.Question}
		if taken[question.ID] {
			return nil, fmt.Errorf("two questions have the id %q", question.ID)
		}
		taken[question.ID] = true
		for _, option := range q.Options {
			question.Options = append(question.Options, protocol.Option(option))
		}
		questions = append(questions, question)
	}
	return questions, nil
}
