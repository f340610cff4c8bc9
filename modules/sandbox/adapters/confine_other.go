//go:build !linux

package adapters

import (
	"errors"
	"os"
	"runtime"
)

var errNoSandbox = errors.New("there is no sandbox for " + runtime.GOOS)

type holder struct{}

func (*holder) ensure(*layout) error   { return errNoSandbox }
func (*holder) spawn(keeperEnds) error { return errNoSandbox }
func (*holder) close() error           { return nil }

func (*confinement) apply(func() (*os.Process, error)) (*os.Process, error) { return nil, errNoSandbox }

func hold() {}

func landlockVersion() int { return 0 }
