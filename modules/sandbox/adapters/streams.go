package adapters

import (
	"os"
	"os/exec"
)

// streams are the keeper's ends of the pipes that it hands to its program.
type streams struct {
	input, errors *os.File
	terminal      *os.File // the program's side, if it gets one
	screen        *relay   // copies from the other side
}

func newStreams() *streams { return &streams{input: bequest(0), errors: bequest(1)} }

func (s *streams) start(cmd *exec.Cmd, job order) error {
	defer s.errors.Close()
	if s.terminal != nil {
		defer s.terminal.Close()
		return s.startOnTerminal(cmd)
	}
	defer s.input.Close()
	cmd.Stdout, cmd.Stderr = os.Stderr, os.Stderr
	if job.Input || job.Terminal {
		cmd.Stdin = s.input
	}
	if job.Errors {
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
