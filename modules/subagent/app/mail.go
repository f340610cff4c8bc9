package app

import (
	"context"
	"errors"
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
	agent "github.com/lintel/lintel/modules/agent/contract"
	plaintext "github.com/lintel/lintel/modules/plaintext/contract"
)

// maxMail bounds the reports and questions that wait for the parent.
const maxMail = 256

// wake needs the mutex.
func (c *Crew) wake() {
	close(c.changed)
	c.changed = make(chan struct{})
}

// busy names the members that work for the model, and those of them that wait for its answer. It needs the mutex.
func (c *Crew) busy() (working []string, asking []*member) {
	for _, m := range c.members {
		if m.info.Status == protocol.SubagentRunning && !m.silent {
			if working = append(working, m.info.Name); m.reply != nil {
				asking = append(asking, m)
			}
		}
	}
	return working, asking
}

// collect waits for the first mail or, with all, until nobody works. A question or the user's input ends the
// wait too. Each letter is given out once, with a last line on who still works.
func (c *Crew) collect(ctx context.Context, all bool) string {
	steered, _ := ctx.Value(agent.Steered{}).(<-chan struct{})
	for over := false; ; {
		c.mu.Lock()
		working, asking := c.busy()
		if over || len(working) == 0 || len(asking) > 0 || len(c.mail) > 0 && !all {
			news := c.mail
			if c.mail = nil; len(working) > 0 {
				news = append(news, "Still at work: "+strings.Join(working, ", "))
			}
			for _, m := range asking {
				news = append(news, m.info.Name+" waits for your answer: use send_message.")
			}
			c.mu.Unlock()
			return strings.Join(news, "\n\n")
		}
		changed := c.changed
		c.mu.Unlock()
		select {
		case <-changed:
		case <-steered:
			over = true
		case <-ctx.Done():
			over = true
		}
	}
}

// Gather is the agent.Kit's.
func (c *Crew) Gather(ctx context.Context, wait bool) string {
	c.mu.Lock()
	if !wait {
		defer c.mu.Unlock()
		news := strings.Join(c.mail, "\n\n")
		c.mail = nil
		return news
	}
	// A model that has read a question and has no more to say will not answer it.
	if _, asking := c.busy(); len(c.mail) == 0 {
		for _, m := range asking {
			m.reply <- "No answer. Go on with your best judgement, and say what you assumed."
			m.reply = nil
		}
	}
	c.mu.Unlock()
	return c.collect(ctx, true)
}

// send mails a member's message to its parent. With a reply channel it is a question.
func (m *member) send(message string, reply chan string) error {
	c := m.crew
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.mail) >= maxMail {
		return errors.New("your parent has too many unread messages; put this in your answer")
	}
	verb := " reports:\n"
	if reply != nil {
		verb, m.reply = " asks:\n", reply
	}
	c.mail = append(c.mail, "Subagent "+m.info.Name+verb+plaintext.Clip(message, maxLetter))
	c.wake()
	return nil
}

func (m *member) ask(ctx context.Context, question string) (string, error) {
	reply := make(chan string, 1)
	if err := m.send(question, reply); err != nil {
		return "", err
	}
	select {
	case answer := <-reply:
		return answer, nil
	case <-ctx.Done():
		m.crew.mu.Lock()
		defer m.crew.mu.Unlock()
		m.reply = nil
		return "", context.Cause(ctx)
	}
}
