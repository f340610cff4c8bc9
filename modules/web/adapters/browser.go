package adapters

import (
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
)

// Browse opens the page in the user's browser, or says on notes why it could not. Other users can read
// a command line, so the link there works only once.
func (d *Door) Browse(notes io.Writer) {
	ticket := rand.Text()
	d.guard.ticket.Store(&ticket)
	link := d.link(ticket)
	failed := func(err error) {
		d.guard.ticket.Store(nil)
		fmt.Fprintf(notes, "No browser opened (%v), so open the link yourself.\n", err)
	}
	cmd := browser(link.String())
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

func browser(link string) *exec.Cmd {
	if chosen, err := exec.LookPath(os.Getenv("BROWSER")); err == nil {
		return exec.Command(chosen, link)
	}
	switch runtime.GOOS {
	case "darwin":
		return exec.Command("open", link)
	case "windows":
		return exec.Command("rundll32", "url.dll,FileProtocolHandler", link)
	}
	return exec.Command("xdg-open", link)
}
