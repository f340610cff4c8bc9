// Command client gives Lintel a task, asks you before anything that needs approval, and then gets a
// report in a form that a program can use.
//
//	go run ./examples/client "Fix the failing test"
package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"strings"

	"github.com/lintel/lintel/contracts/client"
	"github.com/lintel/lintel/contracts/protocol"
)

const reportSchema = `{"type":"object","properties":{"done":{"type":"boolean"},"summary":{"type":"string"}},
	"required":["done","summary"],"additionalProperties":false}`

func main() {
	if err := run(strings.Join(os.Args[1:], " ")); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(task string) error {
	if task == "" {
		return errors.New("usage: client TASK")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	lintel, err := client.Spawn(ctx, exec.Command("lintel", "app-server"), client.Options{Name: "example"})
	if err != nil {
		return err
	}
	defer lintel.Close()

	thread, err := lintel.Start(ctx, protocol.ThreadStartParams{}, ask(bufio.NewScanner(os.Stdin)))
	if err != nil {
		return err
	}
	for event, err := range thread.Stream(ctx, protocol.TurnStartParams{Input: client.Text(task)}) {
		if err != nil {
			return err
		}
		switch body := event.Body.(type) {
		case protocol.ItemCompleted:
			if message, ok := body.Item.Body.(protocol.AgentMessage); ok {
				fmt.Printf("lintel: %q\n", message.Text)
			}
		case protocol.TurnCompleted:
			if body.Turn.Error != nil {
				return body.Turn.Error
			}
		}
	}

	var report struct {
		Done    bool
		Summary string
	}
	question := protocol.TurnStartParams{Input: client.Text("Report on the task."), OutputSchema: protocol.JSON(reportSchema)}
	if _, err := thread.Run(ctx, question, &report); err != nil {
		return err
	}
	fmt.Printf("done: %t, summary: %q\n", report.Done, report.Summary)
	return nil
}

func ask(keyboard *bufio.Scanner) client.Approver {
	return func(_ context.Context, question protocol.Approval) protocol.Answer {
		subject := question.Command + question.Host + question.Text
		for _, change := range question.Changes {
			subject += change.Diff
		}
		fmt.Printf("%q\nAllow %q? [y/N]\n", question.Reason, subject)
		if keyboard.Scan() && strings.EqualFold(strings.TrimSpace(keyboard.Text()), "y") {
			return protocol.Answer{Decision: protocol.Accept}
		}
		return protocol.Answer{Decision: protocol.Decline}
	}
}
