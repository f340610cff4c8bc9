package adapters

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/lintel/lintel/contracts/protocol"
	plaintext "github.com/lintel/lintel/modules/plaintext/contract"
	storage "github.com/lintel/lintel/modules/storage/contract"
)

// Console is the commands on stored threads. Nothing that it prints from a log can steer a terminal.
type Console struct {
	Store storage.Store
	// Out takes the result, and Hints what else a person should know.
	Out, Hints io.Writer
	// Terminal says that a person reads Out, for whom ids and titles are cut short. A script gets them whole.
	Terminal bool
}

// List prints a page of threads.
func (c Console) List(ctx context.Context, params protocol.ThreadListParams, asJSON bool) error {
	page, err := c.Store.List(ctx, params)
	if err != nil {
		return err
	}
	if asJSON {
		return c.json(page)
	}
	if len(page.Data) == 0 {
		hint := "No threads found."
		if params.Cwd != "" {
			hint = "No threads found in this folder; --all looks in every folder."
		}
		_, err := fmt.Fprintln(c.Hints, hint)
		return err
	}
	var table bytes.Buffer
	columns := tabwriter.NewWriter(&table, 0, 0, 2, ' ', 0)
	for _, thread := range page.Data {
		used, folder := "-", ""
		if thread.UpdatedAt > 0 {
			used = time.Unix(thread.UpdatedAt, 0).Format("2006-01-02 15:04")
		}
		if params.Cwd == "" {
			folder = oneLine(thread.Cwd) + "\t"
		}
		id, title := thread.ID, oneLine(cmp.Or(thread.Name, thread.Preview))
		if c.Terminal {
			id, title = shortID(id), headline(title)
		}
		fmt.Fprintf(columns, "%s\t%s\t%s%s\n", id, used, folder, title)
	}
	if err := cmp.Or(columns.Flush(), c.print(table.String())); err != nil || page.NextCursor == "" {
		return err
	}
	_, err = fmt.Fprintln(c.Hints, "For more, add: --cursor", page.NextCursor)
	return err
}

// Prompt gives the start of the user's first message in a turn, or "" if there is none to be read.
func (c Console) Prompt(threadID, turnID string) string {
	page, _ := c.Store.Turns(protocol.ThreadTurnsListParams{ThreadID: threadID, Cursor: turnID, Limit: 1}) // the thread may be deleted
	for _, turn := range page.Data {
		for _, item := range turn.Items {
			if message, ok := item.Body.(protocol.UserMessage); ok && len(message.Content) > 0 {
				return headline(oneLine(message.Content[0].Text))
			}
		}
	}
	return ""
}

// Name names a thread that no process has open. An empty name takes the name away.
func (c Console) Name(id, name string) error {
	return c.amend(id, func(thread *protocol.Thread) { thread.Name = strings.TrimSpace(name) })
}

// Archive moves a thread that no process has open to the archive, or back.
func (c Console) Archive(id string, archived bool) error {
	return c.amend(id, func(thread *protocol.Thread) { thread.Archived = archived })
}

func (c Console) amend(id string, change func(*protocol.Thread)) error {
	log, state, err := c.Store.Open(id)
	if err != nil {
		return err
	}
	change(&state.Thread)
	return cmp.Or(log.Append(storage.Record{Thread: &state.Thread}), log.Sync(), log.Close())
}

func (c Console) print(text string) error {
	_, err := io.WriteString(c.Out, plaintext.Prose(text))
	return err
}

// json escapes the controls that encoding/json lets through. They can stand only inside strings.
func (c Console) json(value any) error {
	var text, escaped bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(value); err != nil {
		return err
	}
	for _, r := range text.String() {
		if plaintext.Steers(r) {
			fmt.Fprintf(&escaped, `\u%04x`, r)
		} else {
			escaped.WriteRune(r)
		}
	}
	_, err := escaped.WriteTo(c.Out)
	return err
}

// shortID is the random end of an id, which Resolve takes. Its start is a time, which threads share.
func shortID(id string) string { return id[max(len(id)-8, 0):] }

// headline leaves room for an id and a time in 80 columns.
func headline(text string) string {
	const most = 51
	if letters := []rune(text); len(letters) > most {
		return strings.TrimSpace(string(letters[:most-1])) + "…"
	}
	return text
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

func milliseconds(n int64) time.Duration { return time.Duration(n) * time.Millisecond }

func spent(usage protocol.Usage) string {
	text := fmt.Sprintf("%d tokens in (%d cached), %d out", usage.InputTokens, usage.CachedInputTokens, usage.OutputTokens)
	if usage.Cost > 0 {
		text += fmt.Sprintf(", $%.4f", usage.Cost)
	}
	return text
}
