package adapters

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"sync"
	"sync/atomic"
	"unicode/utf8"

	"github.com/gdamore/tcell/v2"

	"github.com/lintel/lintel/modules/tui/app"
	"github.com/lintel/lintel/modules/tui/domain/keys"
)

const (
	pasteStart, pasteEnd = "\x1b[200~", "\x1b[201~"
	backgroundReply      = "\x1b]11;rgb:"
	// longestPaste is a little more than the engine takes, so that a longer one is refused when it is sent.
	longestPaste = 9 << 20
)

// keyboard turns a terminal's bytes into input. tcell decodes the keys. Pastes and the terminal's answer
// about its background are taken out first, as tcell would read the one as keys and drop the other.
type keyboard struct {
	input      chan any
	background atomic.Pointer[rgb]

	events  chan tcell.Event
	decoder tcell.InputProcessor
	// pending is the start of a character or of a paste.
	pending []byte
	pasting bool

	reading  sync.WaitGroup
	stopping atomic.Bool
}

// relayed carries input that is no key through tcell's queue, to keep the order. Without any, it ends the input.
type relayed struct {
	tcell.Event
	input any
}

func newKeyboard() *keyboard {
	k := &keyboard{input: make(chan any, 1024), events: make(chan tcell.Event, 8192)}
	k.decoder = tcell.NewInputProcessor(k.events)
	go func() {
		defer close(k.input)
		for event := range k.events {
			switch event := event.(type) {
			case *tcell.EventKey:
				k.input <- keyOf(event)
			case *tcell.EventFocus:
				k.input <- app.Focus(event.Focused)
			case relayed:
				if event.input == nil {
					return
				}
				k.input <- event.input
			}
		}
	}()
	return k
}

func (k *keyboard) repaint() { k.events <- relayed{input: app.Repaint{}} }
func (k *keyboard) end()     { k.events <- relayed{} }

func (k *keyboard) listen(from io.Reader) {
	k.stopping.Store(false)
	k.reading.Go(func() {
		chunk := make([]byte, 4096)
		for {
			n, err := from.Read(chunk)
			if k.scan(chunk[:n]); k.stopping.Load() {
				return
			} else if err != nil {
				k.end()
				return
			}
		}
	})
}

// stop waits for the reader, which wake must unblock.
func (k *keyboard) stop(wake func()) {
	k.stopping.Store(true)
	wake()
	k.reading.Wait()
}

func (k *keyboard) scan(chunk []byte) {
	searched := max(len(k.pending)-len(pasteEnd), 0)
	k.pending = append(k.pending, chunk...)
	for len(k.pending) > 0 {
		if k.pasting {
			end := bytes.Index(k.pending[searched:], []byte(pasteEnd))
			if end < 0 {
				if len(k.pending) > longestPaste+len(pasteEnd) {
					k.pending = append(k.pending[:longestPaste], k.pending[len(k.pending)-len(pasteEnd):]...)
				}
				return
			}
			k.paste(k.pending[:searched+end])
			k.pending, k.pasting = k.pending[searched+end+len(pasteEnd):], false
			continue
		}
		typed, rest, found := bytes.Cut(k.pending, []byte(pasteStart))
		if !found {
			whole := len(typed) - unfinished(typed)
			k.decode(typed[:whole])
			k.pending = bytes.Clone(typed[whole:])
			return
		}
		k.decode(typed)
		k.pending, k.pasting, searched = rest, true, 0
	}
}

// unfinished counts the last bytes that are only the start of a character, or of a paste's mark. A lone escape is a key.
func unfinished(data []byte) int {
	for n := 1; n <= min(len(data), len(pasteStart)); n++ {
		tail := data[len(data)-n:]
		if n > 1 && strings.HasPrefix(pasteStart, string(tail)) || tail[0] >= 0xc0 && !utf8.FullRune(tail) {
			return n
		}
	}
	return 0
}

func (k *keyboard) decode(typed []byte) {
	if _, reply, ok := bytes.Cut(typed, []byte(backgroundReply)); ok {
		var colour rgb
		if n, _ := fmt.Sscanf(leadingDigits(string(reply)), "%x %x %x", &colour[0], &colour[1], &colour[2]); n == 3 {
			k.background.Store(&colour)
			k.repaint()
		}
	}
	// Nobody types a line end and more text in one instant: it is a paste from a terminal that does not mark them.
	if !bytes.ContainsFunc(typed, func(r rune) bool { return r < ' ' && r != '\r' && r != '\n' && r != '\t' || r == 0x7f }) && bytes.Contains(bytes.Trim(typed, "\r\n"), []byte("\r")) {
		k.paste(typed)
		return
	}
	k.decoder.ScanUTF8(typed)
}

// leadingDigits keeps the first two hex digits of each part of RRRR/GGGG/BBBB.
func leadingDigits(colour string) string {
	parts := strings.SplitN(colour, "/", 3)
	for i, part := range parts {
		parts[i] = part[:min(len(part), 2)]
	}
	return strings.Join(parts, " ")
}

func (k *keyboard) paste(data []byte) {
	pasted := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.ToValidUTF8(string(data), "\uFFFD"))
	k.events <- relayed{input: app.Paste(pasted)}
}

func keyOf(event *tcell.EventKey) keys.Key {
	mods, code := event.Modifiers(), event.Key()
	var base string
	switch {
	case code == tcell.KeyRune && mods&^tcell.ModShift == 0:
		return keys.Key{Name: strings.Replace(string(event.Rune()), " ", "space", 1), Text: string(event.Rune())}
	case code == tcell.KeyRune && mods == tcell.ModCtrl|tcell.ModAlt && (event.Rune() == 'm' || event.Rune() == 'j'):
		// This is how tcell reads an escape before a line end.
		base, mods = "enter", tcell.ModAlt
	case code == tcell.KeyRune && mods == tcell.ModCtrl|tcell.ModAlt && event.Rune() == 'h':
		base, mods = "backspace", tcell.ModAlt
	case code == tcell.KeyRune:
		if base = strings.Replace(strings.ToLower(string(event.Rune())), " ", "space", 1); !strings.ContainsAny(base, "abcdefghijklmnopqrstuvwxyz") {
			mods &^= tcell.ModShift
		}
	case code == tcell.KeyBacktab:
		base, mods = "tab", mods|tcell.ModShift
	case code >= tcell.KeyCtrlSpace && code <= tcell.KeyCtrlUnderscore:
		base, mods = strings.Replace(strings.ToLower(string(rune(code-tcell.KeyCtrlSpace)+'@')), "@", "space", 1), mods|tcell.ModCtrl
	default:
		base = strings.ToLower(tcell.KeyNames[code])
	}
	name := ""
	for i, prefix := range []string{"ctrl+", "alt+", "shift+"} {
		if mods&[]tcell.ModMask{tcell.ModCtrl, tcell.ModAlt | tcell.ModMeta, tcell.ModShift}[i] != 0 {
			name += prefix
		}
	}
	return keys.Key{Name: name + base}
}
