//go:build linux

package e2e

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	scripted "github.com/lintel/lintel/tools/scripted/contract"
)

// A dropped stream has delivered its whole call, and lacks only its end.
func TestOneStreamInFiveDrops(t *testing.T) {
	for _, wire := range append(contextWires, "responses, websocket: true") {
		t.Run(wire, func(t *testing.T) {
			t.Parallel()
			var replies []scripted.Reply
			var want strings.Builder
			for step := range 16 {
				reply := calling("exec_command", fmt.Sprintf(`{"cmd":"printf '<%d>' >> tally; cat tally"}`, step))
				if reply.Rewrite, reply.Text = false, "Kept."; step%4 == 3 {
					dropped := reply
					dropped.Text, dropped.Break = "Lost.", scripted.Drop
					replies = append(replies, dropped)
				}
				replies = append(replies, reply)
				fmt.Fprintf(&want, "<%d>", step)
			}
			output, requests, err := windowRun{wire, 200_000, nil, scripted.Script{Replies: append(replies, scripted.Reply{Text: "Done."})}}.run(t)
			if err != nil {
				t.Fatal(err, output)
			}
			last := requests[len(requests)-1]
			if !strings.HasSuffix(strings.TrimSpace(last.New[0]), "\n"+want.String()) || bytes.Contains(last.Body, []byte("Lost.")) {
				t.Errorf("the last request is %s", last.Body)
			}
			if !strings.Contains(output, "closed before the reply's end") {
				t.Errorf("the user was not told:\n%s", output)
			}
		})
	}
}
