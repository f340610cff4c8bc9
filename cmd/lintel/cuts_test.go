//go:build linux

package main

import (
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/lintel/lintel/contracts/client"
	"github.com/lintel/lintel/contracts/protocol"
	scripted "github.com/lintel/lintel/tools/scripted/contract"
)

// flakyLink gives an address of the daemon at which each connection is cut after a random number of bytes.
func (d *testDaemon) flakyLink(seed uint64) string {
	path := filepath.Join(d.at.home, fmt.Sprint(seed))
	listener, err := net.Listen("unix", path)
	must(d.t, err)
	d.t.Cleanup(func() { listener.Close() })
	go func() {
		random := rand.New(rand.NewPCG(seed, 0))
		for least := int64(400); ; least = 0 { // the first connection gets through initialize
			near, err := listener.Accept()
			if err != nil {
				return
			}
			far, err := net.Dial("unix", strings.TrimPrefix(d.address, "unix://"))
			if err != nil {
				near.Close()
				return
			}
			pass := func(to, from net.Conn, bytes int64) {
				_, _ = io.CopyN(to, from, bytes)
				near.Close()
				far.Close()
			}
			go pass(far, near, least+random.Int64N(1500))
			// Most die young, and some live long enough for a snapshot.
			go pass(near, far, least+random.Int64N(1000<<random.IntN(8)))
		}
	}()
	return "unix://" + path
}

func TestRandomCutsLeaveAllClientsAlike(t *testing.T) {
	const turns = 8
	for seed := range uint64(3) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			d := newTestDaemon(t, "unix://", scripted.Script{Answer: func(request scripted.Request) scripted.Reply {
				if task, ok := strings.CutPrefix(request.New[len(request.New)-1], "Task "); ok {
					return runs("echo " + task + " | tee -a log")
				}
				// This is more than the backlog holds.
				return scripted.Reply{Text: strings.Repeat("0123456789", 150), Deltas: 1500}
			}})
			flaky := func(n uint64, delivery protocol.Delivery) *viewer {
				return &viewer{d: d, client: d.dial(d.flakyLink(10*seed+n), client.Options{Delivery: delivery})}
			}
			driver := flaky(0, "").start()
			all := []*viewer{driver, d.embedded(), flaky(1, ""), flaky(2, protocol.DeliveryReplayable), d.remote("")}

			var watching sync.WaitGroup
			want := ""
			for turn := 1; turn <= turns; turn++ {
				driver.say(fmt.Sprint("Task ", turn))
				driver.until(driver.asked)
				if turn < len(all) {
					v := all[turn]
					watching.Go(func() { v.join(driver.id).until(v.finished(turns)) })
				}
				viewerCall(driver, protocol.ApprovalAnswer, driver.yes())
				driver.until(driver.finished(turn))
				want += fmt.Sprintln(turn)
			}
			watching.Wait()

			if log, _ := os.ReadFile(filepath.Join(d.at.dir, "log")); string(log) != want {
				t.Errorf("the commands wrote %q, want %q", log, want)
			}
			stored, _ := json.Marshal(viewerCall(all[1], protocol.ThreadRead, protocol.ThreadReadParams{ThreadID: driver.id, IncludeTurns: true}).Thread.Turns)
			for i, v := range all {
				if seen, _ := json.Marshal(v.turns); string(seen) != string(stored) || v.asked() {
					t.Errorf("client %d has\n%s\nand the log\n%s", i, seen, stored)
				}
			}
			if threads := viewerCall(all[1], protocol.ThreadList, protocol.ThreadListParams{}).Data; len(threads) != 1 {
				t.Errorf("there are %d threads", len(threads))
			}
			if t.Logf("the driver had %d drops and %d snapshots", driver.drops, driver.snapshots); driver.drops == 0 {
				t.Error("nothing was cut")
			}
		})
	}
}

func TestJoiningWhileTextStreams(t *testing.T) {
	const turns = 10
	d := newTestDaemon(t, "unix://", scripted.Script{Answer: func(scripted.Request) scripted.Reply {
		return scripted.Reply{Text: strings.Repeat("0123456789", 100), Deltas: 1000}
	}})
	driver := d.embedded().start()
	var watching sync.WaitGroup
	for turn := 1; turn <= turns; turn++ {
		driver.say("Talk.")
		for !driver.finished(turn)() {
			event, err := driver.client.Next(d.ctx)
			must(t, err)
			driver.apply(event)
			v := d.embedded()
			watching.Go(func() {
				if v.join(driver.id).until(v.finished(turns)); len(v.turns) != turns || len(v.turns[turn-1].Items) != 2 {
					t.Errorf("a client that joined in turn %d has %+v", turn, v.turns)
				}
			})
		}
	}
	watching.Wait()
}
