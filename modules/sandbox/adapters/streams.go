package adapters

import (
	"os"
	"os/exec"
)

// streams are the keeper's ends of the pipes that it hands to its program.
type streams struct {
	input, errors *os.File
	screen        *relay // copies from the terminal, if there is one
}

func newStreams() *streams { return &streams{input: bequest(0), errors: bequest(1)} }

func (s *streams) start(cmd *exec.Cmd, job order) error {
	defer s.errors.Close()
	if job.Terminal {
		return s.startOnTerminal(cmd)
	}
	return s.startOnPipes(cmd, job.Input, job.Errors)
}

func (s *streams) startOnPipes(cmd *exec.Cmd, input, errors bool) error {
	defer s.input.Close()
	cmd.Stdout, cmd.Stderr = os.Stderr, os.Stderr
	if input {
		cmd.Stdin = s.input
	}
	if errors {
		cmd.Stderr = s.errors
	}
	return cmd.Start()
}

// flush passes on what the terminal still holds, so that it comes before the report of the exit.
func (s *streams) flush() {
	if s.screen != nil {
		s.screen.finish()
	}
}
