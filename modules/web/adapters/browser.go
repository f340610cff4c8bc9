package adapters

import (
	"crypto/rand"
	"fmt"
	"io"

	launch "github.com/lintel/lintel/modules/launch/contract"
)

// Browse opens the page in the user's browser, or says on notes why it could not. Other users can read
// a command line, so the link there works only once.
func (d *Door) Browse(notes io.Writer) {
	ticket := rand.Text()
	d.guard.ticket.Store(&ticket)
	link := d.link("ticket", ticket)
	failed := func(err error) {
		d.guard.ticket.Store(nil)
		fmt.Fprintf(notes, "No browser opened (%v), so open the link yourself.\n", err)
	}
	cmd := launch.Browser(link.String())
	if err := cmd.Start(); err != nil {
		failed(err)
		return
	}
	go func() {
		if err := cmd.Wait(); err != nil {
			failed(err)
		}
	}()
}
