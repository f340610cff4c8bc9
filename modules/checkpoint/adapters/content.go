package adapters

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync/atomic"

	"github.com/lintel/lintel/modules/checkpoint/domain"
	disk "github.com/lintel/lintel/modules/disk/contract"
	patch "github.com/lintel/lintel/modules/patch/contract"
)

// content holds each version of a file once, under its hash.
type content struct {
	dir string
	// added counts the bytes stored and not yet noted as growth.
	added atomic.Int64
}

// path spreads the files over sixteen folders, so that parallel writers seldom wait for one.
func (c *content) path(hash domain.Hash) string {
	name := hash.String()
	return filepath.Join(c.dir, name[:1], name)
}

func stateOf(file *patch.File) domain.State {
	switch {
	case file == nil:
		return domain.State{}
	case file.IsLink(): // a link's own permissions cannot be restored
		return domain.State{Mode: fs.ModeSymlink, Hash: sha256.Sum256(file.Data)}
	}
	return domain.State{Mode: file.Mode, Hash: sha256.Sum256(file.Data)}
}

func (c *content) put(file *patch.File) (domain.State, error) {
	state := stateOf(file)
	if file == nil {
		return state, nil
	}
	path := c.path(state.Hash)
	if info, err := os.Lstat(path); err == nil && info.Size() == int64(len(file.Data)) {
		return state, nil
	}
	c.added.Add(int64(len(file.Data)))
	return state, disk.Replace(path, file.Data, disk.Unsynced)
}

// get gives nil for a state without content.
func (c *content) get(state domain.State) (*patch.File, error) {
	if !state.HasContent() {
		return nil, nil
	}
	data, err := os.ReadFile(c.path(state.Hash))
	if err == nil && sha256.Sum256(data) != state.Hash {
		err = fmt.Errorf("%s is damaged", c.path(state.Hash))
	}
	return &patch.File{Data: data, Mode: state.Mode}, err
}
