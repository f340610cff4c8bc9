package app

import (
	"strings"

	"github.com/lintel/lintel/modules/tui/domain/keys"
	"github.com/lintel/lintel/modules/tui/domain/text"
)

// input gives each key to whatever is in front: a full view, an approval, a panel or the editor.
func (u *ui) input(in any) {
	approval := u.approvals.first()
	if u.panels.full() {
		approval = nil
	}
	switch in := in.(type) {
	case Focus:
		u.status.focus = &in
	case Paste:
		key := keys.Key{Name: "paste", Text: text.OneLine(string(in))}
		switch {
		case approval != nil && approval.field != nil:
			approval.press(key)
		case approval == nil && u.panels.top() != nil:
			u.panels.press(key)
		default:
			u.paste(string(in))
		}
	case keys.Key:
		switch key := u.keys.Resolve(in); {
		case key.Action == keys.Suspend:
			u.term.Suspend()
		case key.Action == keys.TakeOver && u.session.watching():
			u.takeOver()
		case approval != nil:
			u.pressApproval(approval, key)
		case u.panels.top() != nil:
			u.panels.press(key)
		default:
			u.press(key)
		}
	}
}

// press handles a key while the editor is in front.
func (u *ui) press(key keys.Key) {
	c := &u.composer
	leaving := u.status.flashing() && u.status.leaving
	u.status.flash("")
	if u.completeWith(key) {
		return
	}
	empty := c.editor.Text() == ""
	switch action := key.Action; {
	case action == keys.Send && strings.HasSuffix(c.editor.Text()[:c.editor.Caret()], `\`):
		c.editor.Replace(c.editor.Caret()-1, c.editor.Caret(), "\n")
	case action == keys.Send, action == keys.Queue && u.session.running():
		u.submit(action == keys.Queue)
	case action == keys.Cancel && !empty:
		c.history.Add(c.editor.Text())
		c.editor.Set("")
	case action == keys.Interrupt, action == keys.Cancel && u.session.running() && !u.session.stopping && !u.session.watching():
		u.interrupt()
	case action == keys.Cancel && leaving, action == keys.DeleteOrQuit && empty && (leaving || !u.session.running()):
		u.quit()
	case action == keys.Cancel, action == keys.DeleteOrQuit && empty:
		u.status.flash("Press " + key.Name + " again to leave")
		u.status.leaving = true
	case action == keys.Mode:
		u.nextMode()
	case action == keys.Open && c.openChips():
	case action == keys.Transcript, action == keys.Open:
		u.showTranscript(action == keys.Open)
	case action == keys.Search:
		u.searchHistory()
	case action == keys.Editor:
		u.editOutside()
	case action == keys.PasteImage:
		u.attach("", "")
	default:
		c.press(key, u.look().Width)
	}
	u.complete()
}
