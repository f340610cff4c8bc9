package app_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/modules/compact/app"
	compact "github.com/lintel/lintel/modules/compact/contract"
)

func TestAnyThreadStaysWholeAndFits(t *testing.T) {
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 0))
		text := func() string {
			return strings.Repeat([]string{"abc ", "文", "é1"}[random.IntN(3)], 1<<random.IntN(15))
		}
		llm := &standIn{window: []int{8000, 32_000}[seed%2]}
		var h, requests history
		turn, topics := 0, map[string]string{}
		for step := range 60 {
			label, topic := fmt.Sprint("text ", step), fmt.Sprint("topic ", random.IntN(3))
			switch kind := random.IntN(8); {
			case kind == 0 || step == 0:
				h = append(h, say(text()), user(label))
				turn, requests = len(h)-1, history{h[len(h)-1]}
			case kind == 1:
				h = append(h, user(label))
				requests = append(requests, h[len(h)-1])
			case kind == 2:
				h, topics[topic] = append(h, notice(topic, label)), label
			case kind == 3:
				h, topics[topic] = append(h, batch(protocol.Message{Text: text()}, protocol.Message{Topic: topic, Text: label})...), label
			default:
				b := batch(protocol.Message{Text: text()}, protocol.Message{Text: text(), Images: make([]protocol.Image, random.IntN(2))})
				b[0].Calls[0].Arguments = `{"input":"` + text() + `"}`
				h = append(h, b...)
			}

			llm.asked = nil
			need := llm.need(compact.Routine, turn, h)
			out, err := app.New().Fit(t.Context(), need, quiet)
			if out != nil {
				h, turn, need.Request.History = out.History, out.Turn, out.History
			}
			if err != nil || wellFormed(h) != nil || len(llm.asked) > 1 || tokens(need.Request) > llm.window*5/6 {
				t.Fatalf("seed %d, step %d: %v, %v, %d tokens after %d requests", seed, step, err, wellFormed(h), tokens(need.Request), len(llm.asked))
			}
			live := slices.DeleteFunc(slices.Clone(h[turn:]), func(m *protocol.Message) bool { return m.Role != protocol.RoleUser })
			latest := map[string]string{}
			for _, m := range h {
				latest[m.Topic] = m.Text
			}
			delete(latest, "")
			if !slices.Equal(live, requests) || fmt.Sprint(latest) != fmt.Sprint(topics) {
				t.Fatalf("seed %d, step %d: requests %q, want %q; topics %v, want %v", seed, step, texts(live), texts(requests), latest, topics)
			}
		}
	}
}
