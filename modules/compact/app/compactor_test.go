package app_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/modules/compact/app"
	compact "github.com/lintel/lintel/modules/compact/contract"
	model "github.com/lintel/lintel/modules/model/contract"
)

func fit(t *testing.T, need compact.Need) *compact.Outcome {
	t.Helper()
	out, err := app.New().Fit(t.Context(), need, quiet)
	if err != nil || out == nil {
		t.Fatalf("outcome %v, error %v", out, err)
	}
	if err := wellFormed(out.History); err != nil {
		t.Fatal(err)
	}
	return out
}

func TestWhenEachKindIsDue(t *testing.T) {
	for _, c := range []struct {
		window, counted, steps int
		idle                   time.Duration
		want                   string
	}{
		{200_000, 149_399, 9, 0, ""},
		{200_000, 149_400, 9, 0, "micro"},
		{200_000, 165_999, 5, 0, ""},
		{200_000, 166_000, 5, 0, "summary"},
		{200_000, 166_000, 9, 0, "micro"},
		{200_000, 170_000, 9, 0, "summary"},
		{200_000, 149_400, 6, 0, ""}, // it would save under 256 tokens
		{200_000, 5000, 9, 59 * time.Minute, ""},
		{200_000, 5000, 9, time.Hour, "micro"},
		{8000, 3841, 9, 0, ""},
		{8000, 3842, 9, 0, "micro"},
		{8000, 5842, 5, 0, "summary"},
	} {
		need := (&standIn{window: c.window}).need(compact.Routine, 0, task(batches(c.steps, 250)))
		need.Tokens, need.Counted, need.Idle = c.counted, len(need.Request.History), c.idle
		out, err := app.New().Fit(t.Context(), need, quiet)
		var item protocol.ContextCompaction
		if out != nil {
			item = out.Item
		}
		if err != nil || item.Kind != c.want || c.want != "" && (item.Reason == "" || item.TokensAfter >= item.TokensBefore) {
			t.Errorf("%+v: got %+v, %v", c, item, err)
		}
	}
}

func TestClearingAgainWaitsUntilItIsWorthTheCache(t *testing.T) {
	compactor := app.New()
	for i, c := range []struct {
		steps   int
		cleared bool
	}{{9, true}, {9, false}, {100, false}, {200, true}} {
		need := (&standIn{window: 200_000}).need(compact.Routine, 0, task(batches(c.steps, 250)))
		need.Tokens, need.Counted = 149_400, len(need.Request.History)
		if out, err := compactor.Fit(t.Context(), need, quiet); err != nil || (out != nil) != c.cleared {
			t.Errorf("request %d: got %+v, %v", i+1, out, err)
		}
	}
}

func TestImagesAndToolsCount(t *testing.T) {
	llm := &standIn{window: 8000}
	pictures := llm.need(compact.Routine, 0, task(batches(1, 9), batch(protocol.Message{Images: make([]protocol.Image, 3)})))
	tools := llm.need(compact.Routine, 0, task(batches(2, 500)))
	tools.Request.Tools = []protocol.ToolSpec{{Description: words(3000)}}
	for _, need := range []compact.Need{pictures, tools} {
		if out := fit(t, need); out.Item.TokensBefore < 6000 {
			t.Errorf("counted %d tokens", out.Item.TokensBefore)
		}
	}
}

func TestMicroKeepsFiveBatchesAndTopics(t *testing.T) {
	opaque := &protocol.Message{Role: protocol.RoleNotice, Native: &protocol.Native{Model: "own"}}
	h := append(history{opaque}, task(batch(protocol.Message{Text: words(500), Topic: "skill"}, protocol.Message{Text: words(500), Paths: []string{"/a.go"}}), batches(5, 500))...)
	need := (&standIn{window: 200_000}).need(compact.Routine, 1, h)
	need.Idle = time.Hour
	out := fit(t, need)
	for i, m := range out.History {
		switch {
		case i == 4:
			if !strings.Contains(m.Text, "/a.go") || len(m.Text) > 100 || h[i].Text != words(500) {
				t.Errorf("the pointer is %q", m.Text)
			}
		case m.Role == protocol.RoleAssistant:
			if m.Native != nil || h[i].Native == nil {
				t.Errorf("message %d: signed reasoning must leave the copy alone", i)
			}
		case m != h[i]:
			t.Errorf("message %d changed", i)
		}
	}
}

func TestSummaryKeepsWhatIsLive(t *testing.T) {
	old := history{notice("rules", "old rules"), user("OLD REQUEST"), say("Done."), notice("rules", "new rules")}
	h := slices.Concat(old, task(batch(protocol.Message{Text: "the plan", Topic: "plan"}, protocol.Message{Paths: []string{"/a.go"}}), history{user("And this.")}, batch(protocol.Message{Text: "last"})))
	llm := &standIn{window: 32_000}
	need := llm.need(compact.Manual, len(old), h)
	need.Focus, need.Request.OutputSchema = "the parser", protocol.JSON(`{}`)
	out := fit(t, need)

	asked := llm.asked[0]
	ask := len(asked.History) - 1
	if !asked.NoCalls || asked.OutputSchema != nil || !slices.Equal(asked.History[:ask], h[:ask]) || !strings.Contains(asked.History[ask].Text, "the parser") {
		t.Errorf("the summary was not asked for on the cached prefix: %+v", asked)
	}
	text := texts(out.History)
	if !strings.Contains(text, "Things happened.\nnew rules\nDo it.\nthe plan\nAnd this.\n") || !strings.HasSuffix(text, "\n/a.go\n\nlast") || strings.Contains(text, "OLD") || strings.Contains(text, "old rules") {
		t.Errorf("the history is:\n%s", text)
	}
	if plan := out.History[3]; out.History[out.Turn] != h[len(old)] || plan.Role != protocol.RoleNotice || plan.Topic != "plan" {
		t.Errorf("turn %d, plan %+v", out.Turn, plan)
	}

	// Between turns the last request stays, as one that has ended; the pointers outlive a second summary.
	h = append(out.History, say("Done."))
	out = fit(t, llm.need(compact.Manual, len(h), h))
	text = texts(out.History)
	if out.Turn != len(out.History) || strings.Contains(text, "Do it.") || !strings.Contains(text, "And this.") || !strings.Contains(text, "has ended") || !strings.Contains(text, "/a.go") {
		t.Errorf("turn %d of:\n%s", out.Turn, text)
	}
}

func TestProvidersOwnSummaryComesWithADigest(t *testing.T) {
	llm := &standIn{window: 32_000, native: &protocol.Native{Model: "own"}}
	out := fit(t, llm.need(compact.Manual, 0, task(batches(2, 100), history{say("Found the cause.")})))
	first := out.History[0]
	if len(llm.asked) > 0 || first.Native != llm.native || first.Role != protocol.RoleNotice || !strings.Contains(first.Text, "read_file {}\nYou said: Found the cause.") {
		t.Errorf("asked %d times, and got %+v", len(llm.asked), first)
	}
}

func TestOneOutputLargerThanTheWindow(t *testing.T) {
	huge := batch(protocol.Message{Text: "START" + strings.Repeat("巨大", 50_000) + "END"})
	for name, h := range map[string]history{"first": task(huge), "last": task(batches(2, 50), huge), "earlier": task(huge, batches(1, 50))} {
		llm := &standIn{window: 8000}
		need := llm.need(compact.Routine, 0, h)
		need.Request.History = fit(t, need).History
		seen := texts(need.Request.History)
		for _, req := range llm.asked {
			seen += texts(req.History)
		}
		if tokens(need.Request) > 4000 || len(llm.asked) > 1 || !strings.Contains(seen, "START巨") || !strings.Contains(seen, "大END") {
			t.Errorf("%s: %d tokens after %d requests", name, tokens(need.Request), len(llm.asked))
		}
	}
}

func TestWindowSmallerThanItIsSaidToBe(t *testing.T) {
	llm := &standIn{window: 200_000, real: 8000}
	taken := task(batches(4, 1000))
	grown := llm.need(compact.Overflow, 0, append(taken, batches(1, 100_000)...))
	grown.Tokens, grown.Counted = 6100, len(taken)+1
	for _, need := range []compact.Need{grown, llm.need(compact.Overflow, 0, task(batches(30, 500)))} {
		need.Request.History = fit(t, need).History
		if n := tokens(need.Request); n > 8000 {
			t.Errorf("%d tokens are left", n)
		}
	}
}

func TestOversizedRequestFailsOnlyItsOwnTurn(t *testing.T) {
	llm, h := &standIn{window: 8000}, history{user(words(9000))}
	if _, err := app.New().Fit(t.Context(), llm.need(compact.Overflow, 0, h), quiet); err == nil || !strings.Contains(err.Error(), "nothing is left to compact") {
		t.Errorf("got %v", err)
	}
	if out := fit(t, llm.need(compact.Routine, 1, append(h, user("Hello.")))); out.Item.TokensAfter > 2500 || out.History[out.Turn].Text != "Hello." {
		t.Errorf("got %+v", out)
	}
}

func TestThreeFailuresEndTheTurn(t *testing.T) {
	thinking := &model.Reply{Message: say(" "), Cut: true}
	llm := &standIn{window: 8000, answers: []*model.Reply{thinking, nil}}
	need := llm.need(compact.Manual, 0, task(batches(3, 50)))
	if fit(t, need); len(llm.asked) != 3 || llm.asked[1].Effort != "low" {
		t.Errorf("asked %d times, with the effort %q", len(llm.asked), llm.asked[1].Effort)
	}
	llm.answers = []*model.Reply{thinking, nil, nil}
	out, err := app.New().Fit(t.Context(), need, quiet)
	if err == nil || !strings.Contains(err.Error(), "3 times in a row") || !strings.Contains(err.Error(), "service is down") || out != nil {
		t.Errorf("got %+v, %v", out, err)
	}

	ctx, interrupt := context.WithCancel(t.Context())
	if _, err := app.New().Fit(ctx, need, func(protocol.ContextCompaction) { interrupt() }); !errors.Is(err, context.Canceled) {
		t.Errorf("an interrupt gave %v", err)
	}
}

func TestThreeQuickRefillsEndTheTurn(t *testing.T) {
	llm, c, h := &standIn{window: 8000}, app.New(), task()
	gaps := []int{2, 3, 3, 4, 3, 3, 3} // the slow one starts the count again
	for i, gap := range gaps {
		out, err := c.Fit(t.Context(), llm.need(compact.Routine, 0, append(h, batches(gap, 2000)...)), quiet)
		if i == len(gaps)-1 && err != nil && strings.Contains(err.Error(), "filled again") {
			return
		}
		if err != nil {
			t.Fatalf("summary %d: %v", i, err)
		}
		h = out.History
	}
	t.Error("the turn went on")
}

func BenchmarkRoutine(b *testing.B) {
	need := (&standIn{window: 1_000_000}).need(compact.Routine, 0, task(batches(1000, 500)))
	need.Tokens, need.Counted = 500_000, len(need.Request.History)-1
	for b.Loop() {
		if out, err := app.New().Fit(b.Context(), need, quiet); out != nil || err != nil {
			b.Fatal(out, err)
		}
	}
}

func TestTheOutputSchemaSurvivesForItsTurnAlone(t *testing.T) {
	const schema = `{"required":["total"]}`
	llm := &standIn{window: 32_000}
	need := llm.need(compact.Manual, 0, task(history{notice("", "Answer in this form: "+schema)}, batches(3, 250)))
	need.Request.OutputSchema = protocol.JSON(schema)
	out := fit(t, need)
	if text := texts(out.History); !strings.Contains(text, schema) {
		t.Errorf("the schema is gone from:\n%s", text)
	}
	ended := append(out.History, say("Done."))
	if text := texts(fit(t, llm.need(compact.Manual, len(ended), ended)).History); strings.Contains(text, schema) {
		t.Errorf("the schema outlasts its turn in:\n%s", text)
	}
}
