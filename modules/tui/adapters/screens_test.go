package adapters_test

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/tools/txtar"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/modules/tui/app"
	tui "github.com/lintel/lintel/modules/tui/contract"
	"github.com/lintel/lintel/modules/tui/domain/keys"
)

var update = flag.Bool("update", false, "rewrite the screens in testdata")

// stage is the terminal, the desk and the engine of one script.
type stage struct {
	mu            sync.Mutex
	width, height int
	input         chan any
	events        chan protocol.Event
	replies       map[string]string
	// record has what was printed, asked of the engine or announced since the last screen.
	record []string
	frame  app.Frame
}

func (s *stage) note(line string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.record = append(s.record, line)
}

func (s *stage) Input() <-chan any                   { return s.input }
func (s *stage) Size() (int, int)                    { return s.width, s.height }
func (s *stage) Notify(message string)               { s.note("=> notify " + message) }
func (s *stage) Copy(text string)                    { s.note("=> copy " + text) }
func (s *stage) Edit(text string) (string, error)    { return text, nil }
func (s *stage) Suspend()                            {}
func (s *stage) History() []string                   { return []string{"an old prompt", "a newer one"} }
func (s *stage) Remember(string) error               { return nil }
func (s *stage) Tilde(path string) string            { return path }
func (s *stage) Close() error                        { return nil }
func (s *stage) Save(name, _ string) (string, error) { return name, nil }

func (s *stage) Image(string) (protocol.Input, error) {
	return protocol.Input{Type: protocol.InputImage, URL: "data:image/png;base64,AA=="}, nil
}

func (s *stage) Draw(frame app.Frame) {
	for _, line := range frame.Done {
		s.note(line.String())
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.frame = frame
}

func (s *stage) overflows() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.frame.Live) > s.height && !s.frame.Full
}

func (s *stage) Next(ctx context.Context) (protocol.Event, error) {
	select {
	case event := <-s.events:
		return event, nil
	case <-ctx.Done():
		return protocol.Event{}, ctx.Err()
	}
}

// Submit records the operations that change something.
func (s *stage) Submit(_ context.Context, method string, params, result any) error {
	if !slices.Contains([]string{"list", "read", "search", "leave"}, method[strings.LastIndexByte(method, '/')+1:]) {
		sent, _ := json.Marshal(params)
		s.note(fmt.Sprintf("=> %s %s", method, sent))
	}
	s.mu.Lock()
	reply := s.replies[method]
	s.mu.Unlock()
	if code, ok := strings.CutPrefix(reply, "!"); ok {
		return protocol.Errorf(protocol.Code(code), "the engine says no")
	}
	if reply == "" {
		return nil
	}
	return json.Unmarshal([]byte(reply), result)
}

func (s *stage) screen(name string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	lines := append(s.record, "---- "+name)
	for y, line := range s.frame.Live {
		if lines = append(lines, strings.TrimRight(line.String(), " ")); s.frame.Caret != nil && s.frame.Caret.Y == y {
			lines[len(lines)-1] += fmt.Sprintf("  <cursor %d>", s.frame.Caret.X)
		}
	}
	s.record = nil
	return strings.Join(lines, "\n") + "\n====\n"
}

// play runs a script, one step a line, and gives all its screens. No live area may exceed the terminal's height.
func play(t *testing.T, script string, width, height int) (screens string) {
	s := &stage{width: width, height: height, input: make(chan any), events: make(chan protocol.Event), replies: map[string]string{
		"thread/start":      `{"thread":{"id":"T","cwd":"/shop","model":"local/coder","mode":"auto"}}`,
		"turn/start":        `{"turn":{"id":"U"}}`,
		"architecture/read": "!notFound",
	}}
	launch := tui.Launch{Dir: "/shop", Connect: func(context.Context) (protocol.Client, error) { return s, nil }}
	launch.Share = func(_ context.Context, _, where string) (link, fingerprint string, local bool, err error) {
		return map[string]string{"": "http://127.0.0.1/#key", "lan": "https://host/#key"}[where], map[string]string{"lan": "AB:CD"}[where], where == "", nil
	}
	bound, err := keys.Bind(nil)
	ctx, stop := context.WithCancel(t.Context())
	// The lexers' regular expressions keep a clock running for a while.
	defer time.Sleep(time.Hour)
	defer stop()
	for line := range strings.Lines(script) {
		switch step, rest, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " "); step {
		case "start":
			launch.Start = map[string]tui.Start{"resume": tui.Resume}[rest]
			go func() {
				if err := app.Run(ctx, launch, bound, s, s); err != nil {
					t.Error(err)
				}
			}()
		case "flags":
			err = json.Unmarshal([]byte(rest), &launch.Opening)
		case "reply":
			method, reply, _ := strings.Cut(rest, " ")
			s.mu.Lock()
			s.replies[method] = reply
			s.mu.Unlock()
		case "event", "item":
			if step == "item" {
				rest = `item/completed {"item":` + rest + "}"
			}
			method, params, _ := strings.Cut(rest, " ")
			event := protocol.Event{}
			err = json.Unmarshal(fmt.Appendf(nil, `{"method":%q,"params":%s}`, method, params), &event)
			event.ThreadID = "T"
			s.events <- event
		case "type", "say":
			for _, r := range rest {
				s.input <- keys.Key{Name: string(r), Text: string(r)}
			}
			if synctest.Wait(); step == "say" {
				s.input <- keys.Key{Name: "enter"}
			}
		case "key":
			s.input <- keys.Key{Name: rest}
		case "paste":
			rest, err = strconv.Unquote(rest)
			s.input <- app.Paste(rest)
		case "away":
			s.input <- app.Focus(false)
		case "wait":
			var pause time.Duration
			pause, err = time.ParseDuration(rest)
			time.Sleep(pause)
		case "screen":
			time.Sleep(40 * time.Millisecond)
			synctest.Wait()
			screens += s.screen(rest)
		case "", "#":
		default:
			err = errors.New("there is no such step")
		}
		if synctest.Wait(); err != nil || s.overflows() {
			t.Fatalf("%s: error %v, or the live area exceeds %d rows", line, err, height)
		}
	}
	return screens
}

// TestScreens plays each script in testdata at 80 and 40 columns against its stored screens, and on tiny terminals.
func TestScreens(t *testing.T) {
	files, _ := filepath.Glob("testdata/*.txtar")
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			stored, err := txtar.ParseFile(file)
			if err != nil {
				t.Fatal(err)
			}
			got := &txtar.Archive{Comment: stored.Comment}
			for _, size := range [][2]int{{80, 20}, {40, 20}, {1, 1}, {2, 3}, {5, 2}, {9, 40}} {
				synctest.Test(t, func(t *testing.T) {
					if screens := play(t, string(stored.Comment), size[0], size[1]); size[0] >= 40 {
						got.Files = append(got.Files, txtar.File{Name: fmt.Sprintf("%d columns", size[0]), Data: []byte(screens)})
					}
				})
			}
			if *update {
				err = os.WriteFile(file, txtar.Format(got), 0o644)
			} else if string(txtar.Format(got)) != string(txtar.Format(stored)) {
				err = fmt.Errorf("the screens differ; see how with -update and git diff:\n%s", txtar.Format(got))
			}
			if err != nil {
				t.Fatal(err)
			}
		})
	}
}
