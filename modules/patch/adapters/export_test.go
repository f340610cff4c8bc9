package adapters

import patch "github.com/lintel/lintel/modules/patch/contract"

// NewWithWrites returns an engine that passes each step that changes the disk to write.
func NewWithWrites(write func(step func() error) error) patch.Engine {
	e := New().(engine)
	e.write = write
	return e
}
