package app

import (
	"github.com/lintel/lintel/modules/tui/domain/keys"
	"github.com/lintel/lintel/modules/tui/domain/show"
	"github.com/lintel/lintel/modules/tui/domain/text"
)

func (u *ui) share(where string) {
	id, ctx := u.session.thread.ID, u.link.ctx
	u.link.inOrder(func() func() {
		link, fingerprint, local, err := u.launch.Share(ctx, id, where)
		return func() {
			switch {
			case err != nil:
				u.transcript.fail(err)
			case link == "":
				u.shared = false
				u.transcript.note("Nothing is shared now.")
			default:
				u.shared = true
				u.showLink(link, fingerprint, local)
			}
		}
	})
}

func (u *ui) showLink(link, fingerprint string, local bool) {
	look := u.look()
	// The terminal wraps the link, so that it can be copied.
	u.transcript.add(append(look.Note("Whoever has this link can act in your name. /remote off ends it."), text.Row(text.Accent.Of(link))))
	if fingerprint != "" {
		u.transcript.add(append(look.Note("The browser will warn of a self-made certificate. Go on only if it shows this SHA-256 fingerprint:"), look.Aside(fingerprint)...))
	}
	if local {
		u.transcript.note("It opens only on this machine. For a phone, /remote lan shares the thread on your network, with TLS and a QR code.")
	} else {
		u.panels.open(&qrCode{link})
	}
}

// qrCode has a screen of its own: above the editor, its top would scroll out of a terminal of 24 rows.
type qrCode struct{ link string }

func (*qrCode) fullScreen() bool        { return true }
func (*qrCode) press(key keys.Key) bool { return dismisses(key) || confirms(key) || key.Text == "q" }

func (q *qrCode) draw(look show.Look, height int) ([]text.Line, *Point) {
	foot := hints(look, "esc shows the link and certificate")
	code := look.QR(q.link, height-1-len(foot))
	if code == nil {
		code = look.Aside("The QR code needs a larger window.")
	}
	return framed(text.Row(text.Default.Bold("  Scan this with your phone")).Clip(look.Width), code, foot, height), nil
}
