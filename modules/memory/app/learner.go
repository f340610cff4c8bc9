package app

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/lintel/lintel/contracts/protocol"
	memory "github.com/lintel/lintel/modules/memory/contract"
	"github.com/lintel/lintel/modules/memory/domain"
)

const (
	maxExtractions = 10 // in one pass
	maxExtracted   = 5  // notes, from each
)

// Progress is how far a project's learning has come. It is no part of the history, so a note that is
// reverted or forgotten is not learned again.
type Progress struct {
	Seen map[string]Mark `json:"seen"` // by thread
	// Candidates are extracted, and wait to be consolidated.
	Candidates []domain.Note `json:"candidates"`
}

// Mark is how far one thread has been read.
type Mark struct {
	Turn string `json:"turn"`
	// UpdatedAt is the thread's, if it was read to its end.
	UpdatedAt int64 `json:"updatedAt"`
}

// Study is a project's side of learning.
type Study interface {
	// Resume gives this process the project's progress until it calls end. While another has it, the
	// answer is CodeConflict.
	Resume() (progress Progress, end func(), err error)
	Record(Progress) error
	// Covers reports whether a folder is part of the project.
	Covers(dir string) bool
}

// Learner turns a project's past threads into notes.
type Learner struct {
	Store   memory.Store
	Study   Study
	Connect func() protocol.Client
	Redact  func(string) string
	// Dir and Model are those of its own turns.
	Dir, Model string
	// Skip is the id of a thread to leave for later.
	Skip string
}

// Lesson is what one pass came to.
type Lesson struct {
	// Read counts the threads that it read, and More says that others wait.
	Read int
	More bool
	// Change names the consolidation, if it changed anything, and Summary says what.
	Change, Summary string
}

// Learn extracts from what it has not seen, newest thread first, and consolidates the findings as one
// change. What it has paid for is kept if it fails or is interrupted.
func (l Learner) Learn(ctx context.Context) (lesson Lesson, err error) {
	progress, end, err := l.Study.Resume()
	if err != nil {
		return lesson, err
	}
	defer end()
	client := l.Connect()
	defer func() { err = errors.Join(err, client.Close()) }()
	p := pass{Learner: l, Progress: progress, client: client}
	if err := p.survey(ctx); err != nil || len(p.Candidates) == 0 {
		return p.Lesson, err
	}
	if err := p.consolidate(ctx); err != nil {
		return p.Lesson, fmt.Errorf("consolidate the notes: %w", err)
	}
	return p.Lesson, nil
}

// pass is the state of one Learn.
type pass struct {
	Learner
	Progress
	Lesson
	client      protocol.Client
	extractions int
}

func (p *pass) survey(ctx context.Context) error {
	for params := (protocol.ThreadListParams{Limit: 100}); ; {
		page, err := protocol.Call(ctx, p.client, protocol.ThreadList, params)
		if err != nil {
			return err
		}
		for _, thread := range page.Data {
			if thread.ID == p.Skip || p.Seen[thread.ID].UpdatedAt == thread.UpdatedAt || !p.Study.Covers(thread.Cwd) {
				continue
			}
			if err := p.extract(ctx, thread); err != nil {
				return fmt.Errorf("learn from thread %s: %w", thread.ID, err)
			}
			if p.More {
				return nil
			}
		}
		if params.Cursor = page.NextCursor; params.Cursor == "" {
			return nil
		}
	}
}

func (p *pass) extract(ctx context.Context, thread protocol.Thread) error {
	stored, err := protocol.Call(ctx, p.client, protocol.ThreadRead, protocol.ThreadReadParams{ThreadID: thread.ID, IncludeTurns: true})
	if err != nil {
		return err
	}
	mark := p.Seen[thread.ID]
	// Ids sort by time. A turn that is in progress changes the thread again when it ends.
	turns := slices.DeleteFunc(stored.Thread.Turns, func(t protocol.Turn) bool { return t.ID <= mark.Turn || t.Status == protocol.TurnInProgress })
	for first := true; len(turns) > 0; first = false {
		if p.More = p.extractions >= maxExtractions || len(domain.ConsolidationPrompt(nil, p.Candidates)) > domain.MaxMaterial; p.More {
			return nil
		}
		if first {
			p.Read++
		}
		text, taken := domain.ExtractionPrompt(turns)
		var found domain.Extraction
		if text != "" {
			p.extractions++
			if err := p.ask(ctx, text, domain.ExtractionSchema, &found); err != nil {
				return err
			}
		}
		for _, draft := range found.Notes[:min(len(found.Notes), maxExtracted)] {
			if note, err := domain.NewNote(draft, thread.ID); err == nil && domain.Secret(draft.Name+"\n"+note.File().Text, p.Redact) == "" {
				p.Candidates = append(p.Candidates, note)
			}
		}
		mark.Turn, turns = turns[taken-1].ID, turns[taken:]
		p.Seen[thread.ID] = mark
		if err := p.Study.Record(p.Progress); err != nil {
			return err
		}
	}
	// The time is in seconds, so it tells that nothing is new only once its second is over.
	if thread.UpdatedAt < time.Now().Unix()-1 {
		p.Seen[thread.ID] = Mark{mark.Turn, thread.UpdatedAt}
	}
	return p.Study.Record(p.Progress)
}

func (p *pass) consolidate(ctx context.Context) error {
	files, err := p.Store.Files()
	if err != nil {
		return err
	}
	notes, _ := domain.ParseAll(files)
	slices.SortStableFunc(p.Candidates, func(a, b domain.Note) int { return slices.Compare(a.Threads, b.Threads) })
	var plan domain.Consolidation
	if err := p.ask(ctx, domain.ConsolidationPrompt(notes, p.Candidates), domain.ConsolidationSchema, &plan); err != nil {
		return err
	}
	edits, err := plan.Edits(files, p.Candidates)
	if err := cmp.Or(err, ctx.Err()); err != nil {
		return err
	}
	p.Summary = domain.Summary(edits)
	if p.Change, err = p.Store.Commit("Learn from past threads\n\n"+p.Summary, edits); err != nil {
		return err
	}
	p.Candidates = nil
	return p.Study.Record(p.Progress)
}

type studyingKey struct{}

// Studying reports whether the thread that is opened in this context is one of a Learner's, and no
// conversation of the user's.
func Studying(ctx context.Context) bool { return ctx.Value(studyingKey{}) != nil }

// ask has one turn of a thread that can change nothing and leaves no log, and decodes its answer.
func (p *pass) ask(ctx context.Context, text, schema string, answer any) (err error) {
	setup := protocol.Setup{Cwd: p.Dir, Model: p.Model, Mode: protocol.ModePlan, Sandbox: protocol.SandboxReadOnly, ApprovalPolicy: protocol.AskNever}
	opened, err := protocol.Call(context.WithValue(ctx, studyingKey{}, true), p.client, protocol.ThreadStart,
		protocol.ThreadStartParams{Opening: protocol.Opening{Setup: setup, Unattended: true}, Ephemeral: true})
	if err != nil {
		return err
	}
	id, lasting := opened.Thread.ID, context.WithoutCancel(ctx)
	defer func() {
		_, left := protocol.Call(lasting, p.client, protocol.ThreadLeave, protocol.ThreadRef{ThreadID: id})
		err = errors.Join(err, left)
	}()
	started, err := protocol.Call(ctx, p.client, protocol.TurnStart, protocol.TurnStartParams{
		ThreadID: id, Input: []protocol.Input{{Type: protocol.InputText, Text: p.Redact(text)}}, OutputSchema: protocol.JSON(schema),
	})
	for last := ""; err == nil; {
		var event protocol.Event
		if event, err = p.client.Next(ctx); err != nil {
			// It fails only if the turn has ended by itself.
			_, _ = protocol.Call(lasting, p.client, protocol.TurnInterrupt, protocol.TurnInterruptParams{ThreadID: id, TurnID: started.Turn.ID})
		} else if event.ThreadID != id {
			continue
		}
		switch body := event.Body.(type) {
		case protocol.ItemCompleted:
			if message, ok := body.Item.Body.(protocol.AgentMessage); ok && !message.Abandoned {
				last = message.Text
			}
		case protocol.TurnCompleted:
			if body.Turn.Error != nil {
				return errors.New(body.Turn.Error.Message)
			}
			if body.Turn.Status != protocol.TurnDone {
				return context.Canceled
			}
			return json.Unmarshal([]byte(last), answer)
		}
	}
	return err
}
