//go:build !linux && !darwin

package adapters

import (
	"errors"
	"os"
	"runtime"
)

var errNoSandbox = errors.New("there is no sandbox for " + runtime.GOOS)

func enclosures(*layout) (best, readOnly enclosure, err error) { return nil, nil, errNoSandbox }

func (*confinement) launch(order, *streams) (*os.Process, error) { return nil, errNoSandbox }

func hold() {}

func landlockVersion() int { return 0 }

const enforcement = ""

func advice() string { return "Run Lintel in WSL 2 to get the Linux sandbox." }

func doubtful() bool { return true }
