package adapters

import (
	"strconv"
	"strings"

	"github.com/gdamore/tcell/v2"

	"github.com/lintel/lintel/modules/tui/domain/text"
)

type rgb [3]int

// palette gives styles their look. Text takes the terminal's own sixteen colours, which suit its
// background whatever that is. Tints are mixed into the background, so they wait until it is known.
type palette struct {
	colours int
	// fixed says that the settings name the theme, so the terminal is not asked.
	fixed, light bool
	tints        map[text.Tint]tcell.Color
}

func newPalette(theme string, getenv func(string) string) palette {
	p := palette{colours: 16, fixed: theme == "dark" || theme == "light"}
	switch name, depth := getenv("TERM"), getenv("COLORTERM"); {
	case getenv("NO_COLOR") != "":
		p.colours = 0
	case depth == "truecolor", depth == "24bit", strings.HasSuffix(name, "-direct"), getenv("WT_SESSION") != "", name == "xterm-kitty", name == "xterm-ghostty", name == "alacritty":
		p.colours = 1 << 24
	case strings.Contains(name, "256color"):
		p.colours = 256
	}
	if !p.fixed {
		hint := getenv("COLORFGBG")
		theme = map[string]string{"0": "dark", "8": "dark", "7": "light", "15": "light"}[hint[strings.LastIndexByte(hint, ';')+1:]]
	}
	if background, ok := map[string]rgb{"dark": {24, 24, 27}, "light": {255, 255, 255}}[theme]; ok {
		p.learn(background)
	}
	return p
}

func (p *palette) wantsBackground() bool { return !p.fixed && p.colours >= 256 }

func (p *palette) learn(background rgb) {
	if p.light = 299*background[0]+587*background[1]+114*background[2] > 128_000; p.colours < 256 {
		return
	}
	shade, indexes := rgb{255, 255, 255}, [5]int{236, 22, 28, 52, 88}
	if p.light {
		shade, indexes = rgb{}, [5]int{255, 194, 157, 224, 217}
	}
	green, red := rgb{46, 160, 67}, rgb{248, 81, 73}
	p.tints = map[text.Tint]tcell.Color{}
	for i, tint := range []struct {
		text.Tint
		towards rgb
		percent int
	}{{text.Band, shade, 6}, {text.Added, green, 16}, {text.AddedWord, green, 40}, {text.Removed, red, 14}, {text.RemovedWord, red, 36}} {
		mix := func(c int) int32 { return int32(background[c] + (tint.towards[c]-background[c])*tint.percent/100) }
		if p.tints[tint.Tint] = tcell.PaletteColor(indexes[i]); p.colours > 256 {
			p.tints[tint.Tint] = tcell.NewRGBColor(mix(0), mix(1), mix(2))
		}
	}
}

// look gives a span's style on a line with a fill. Without tints, a diff's lines are green and red, and its changed words reversed.
func (p *palette) look(s text.Style, fill text.Tint) tcell.Style {
	look := tcell.StyleDefault
	if s.Ink {
		return look.Foreground(tcell.ColorBlack).Background(tcell.ColorWhite)
	}
	if p.tints == nil && s.Colour != text.Muted {
		switch fill {
		case text.Added:
			s.Colour = text.Green
		case text.Removed:
			s.Colour = text.Red
		}
	}
	if s.Tint != text.Clear {
		fill, s.Reverse = s.Tint, s.Reverse || p.tints == nil
	}
	if index := [...]int{text.Accent: 6, text.Green: 2, text.Red: 1, text.Yellow: 3, text.Blue: 12, text.Magenta: 5}[s.Colour]; index > 0 && p.colours > 0 {
		if p.light && p.colours >= 256 {
			// The usual yellow and cyan are too pale on white.
			index = map[int]int{6: 30, 2: 28, 1: 160, 3: 130, 12: 26, 5: 90}[index]
		}
		look = look.Foreground(tcell.PaletteColor(index))
	}
	return look.Background(p.tints[fill]).Dim(s.Colour == text.Muted).Bold(s.Bold).Italic(s.Italic).Underline(s.Underline).StrikeThrough(s.Strike).Reverse(s.Reverse)
}

// paint writes a line. With erase, the rest of its last row is erased in the line's fill.
func (p *palette) paint(out *strings.Builder, line text.Line, erase bool) {
	now := tcell.StyleDefault
	set := func(look tcell.Style) {
		if look != now {
			writeStyle(out, look)
			now = look
		}
	}
	for _, span := range line.Spans {
		if span.Text != "" {
			set(p.look(span.Style, line.Fill))
			out.WriteString(span.Text)
		}
	}
	if erase {
		set(p.look(text.Style{}, line.Fill).Foreground(tcell.ColorDefault))
		out.WriteString("\x1b[K")
	}
	set(tcell.StyleDefault)
}

func writeStyle(out *strings.Builder, look tcell.Style) {
	foreground, background, attributes := look.Decompose()
	out.WriteString("\x1b[0")
	for i, attribute := range [...]tcell.AttrMask{1: tcell.AttrBold, 2: tcell.AttrDim, 3: tcell.AttrItalic, 4: tcell.AttrUnderline, 7: tcell.AttrReverse, 9: tcell.AttrStrikeThrough} {
		if attributes&attribute != 0 {
			out.WriteString(";" + strconv.Itoa(i))
		}
	}
	writeColour(out, foreground, 30)
	writeColour(out, background, 40)
	out.WriteByte('m')
}

func writeColour(out *strings.Builder, colour tcell.Color, base int) {
	var codes []int
	switch index := int(colour - tcell.ColorValid); {
	case !colour.Valid():
	case colour.IsRGB():
		r, g, b := colour.RGB()
		codes = []int{base + 8, 2, int(r), int(g), int(b)}
	case index < 8:
		codes = []int{base + index}
	case index < 16:
		codes = []int{base + 52 + index}
	default:
		codes = []int{base + 8, 5, index}
	}
	for _, code := range codes {
		out.WriteByte(';')
		out.WriteString(strconv.Itoa(code))
	}
}
