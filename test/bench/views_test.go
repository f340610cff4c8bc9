//go:build bench

package bench

import (
	"fmt"
	"strings"
	"testing"
)

// BenchmarkTUIViews times what the interface does with a large input, from the key until the result is in view.
func BenchmarkTUIViews(b *testing.B) {
	for _, c := range []struct {
		name    string
		usual   int
		prepare func(a *agent, n int) timing
		peer    bool
	}{
		{"resume-items", 1000, opening("resume"), false},
		{"fork-items", 1000, opening("fork"), false},
		{"transcript-items", 1000, paging(false), false},
		{"search-items", 1000, paging(true), false},
		{"pick-files", 2000, picking, true},
		{"paste-lines", 1000, pasting, true},
	} {
		scale(b, c.name, c.usual, func(b *testing.B, n int) (_, other timing) {
			lintel, codex := agents(b)
			if c.peer {
				other = c.prepare(codex, n)
			}
			return c.prepare(lintel, n), other
		})
	}
}

// opening takes up a thread whose items are all in one turn, from the program's launch.
func opening(command string) func(*agent, int) timing {
	return func(a *agent, n int) timing {
		id := a.archive().transcript(n, n)
		return func() cost {
			s := a.screen(answers, command, id)
			defer s.close()
			c := a.during(func() { s.Wait(lastWords) })
			return cost{s.usable + c.wall, a.cpu()}
		}
	}
}

// paging opens the transcript, or else searches all of it for what it does not hold.
func paging(search bool) func(*agent, int) timing {
	return func(a *agent, n int) timing {
		s := a.screen(answers, "resume", a.archive().transcript(n, 20))
		s.Wait(lastWords)
		return func() cost {
			c := a.during(func() {
				s.Keys("C-t")
				s.Wait("q close")
			})
			if search {
				c = a.during(func() {
					s.Enter("/absent")
					s.Wait("Not found")
				})
			}
			s.Keys("q")
			s.Wait("› ")
			return c
		}
	}
}

func picking(a *agent, n int) timing {
	a.fill(n)
	s, round := a.screen(answers), 0
	return func() cost {
		round++
		defer s.erase()
		return a.during(func() {
			s.Type(fmt.Sprint("@file", n-round))
			s.Wait(fmt.Sprintf("file%d.txt", n-round))
		})
	}
}

func pasting(a *agent, n int) timing {
	s, text := a.screen(answers), numbered(n, logLine)
	return func() cost {
		defer s.erase()
		return a.during(func() {
			s.Paste(text)
			s.Type("pasted-it")
			s.Wait("pasted-it")
		})
	}
}

func (s *screen) erase() {
	s.Keys("C-u")
	s.Until("empty editor", func() bool {
		shown := s.Screen()
		return !strings.Contains(shown, "pasted-it") && !strings.Contains(shown, "@file")
	})
}
