//go:build linux

package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/goccy/go-yaml"
	"github.com/rogpeppe/go-internal/testscript"

	scripted "github.com/lintel/lintel/tools/scripted/contract"
)

// cue is a step of one part, with what must have come before it.
type cue struct {
	step
	// Expect and Never are patterns for all that the thread has been told since its last reply.
	Expect []string `json:"expect"`
	Never  []string `json:"never"`
	// Meet holds the reply until every part that names this place has come to it.
	Meet string `json:"meet"`
}

// cast plays one list of cues for each of several threads.
type cast struct {
	mu      sync.Mutex
	parts   map[string][]cue
	played  map[string]string // the part of each thread
	missing map[string]int    // how many have yet to come to each meeting
	met     map[string]chan struct{}
	faults  []string
}

// startCast is the command "cast FILE". The file maps each part to its cues. A thread plays the part that its
// subagent is named after, or else "main".
func startCast(ts *testscript.TestScript, _ bool, args []string) {
	var script any
	ts.Check(yaml.Unmarshal([]byte(ts.ReadFile(filepath.Join(ts.Getenv("WORK"), args[0]))), &script))
	text, err := json.Marshal(script)
	ts.Check(err)
	c := &cast{played: map[string]string{}, missing: map[string]int{}, met: map[string]chan struct{}{}}
	ts.Check(json.Unmarshal(text, &c.parts))
	for _, next := range slices.Concat(slices.Collect(maps.Values(c.parts))...) {
		c.missing[next.Meet]++
		c.met[next.Meet] = make(chan struct{})
	}
	on := ts.Value(stage{}).(*stage)
	ts.Defer(func() {
		for part, left := range c.parts {
			if len(left) > 0 {
				c.faults = append(c.faults, fmt.Sprintf("%s has %d replies left", part, len(left)))
			}
		}
		if len(c.faults) > 0 {
			on.t.Fatal(args[0] + ":\n" + strings.Join(c.faults, "\n"))
		}
	})
	serve(ts, args[0], scripted.Script{Answer: c.answer})
}

func (c *cast) answer(request scripted.Request) scripted.Reply {
	c.mu.Lock()
	defer c.mu.Unlock()
	part, told := c.played[request.Thread], strings.Join(request.New, "\n")
	if part == "" {
		part = "main"
		if names := regexp.MustCompile(`You are the subagent \\"([^\\]+)`).FindAllSubmatch(request.Body, -1); names != nil {
			part = string(names[len(names)-1][1])
		}
		c.played[request.Thread] = part
	}
	if len(c.parts[part]) == 0 {
		c.faults = append(c.faults, part+" has no reply left for:\n"+told)
		return scripted.Reply{Status: 400, Body: "no reply left"}
	}
	next := c.parts[part][0]
	c.parts[part] = c.parts[part][1:]
	for _, pattern := range slices.Concat(next.Expect, next.Never) {
		if want := slices.Contains(next.Expect, pattern); regexp.MustCompile(pattern).MatchString(told) != want {
			c.faults = append(c.faults, fmt.Sprintf("%s: a match of %q should be %t in:\n%s", part, pattern, want, told))
		}
	}
	reply := next.reply()
	if next.Meet != "" {
		if c.missing[next.Meet]--; c.missing[next.Meet] == 0 {
			close(c.met[next.Meet])
		}
		reply.Gate = c.met[next.Meet]
	}
	return reply
}
