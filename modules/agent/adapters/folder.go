package adapters

import (
	"errors"
	"io/fs"
	"os"

	"github.com/lintel/lintel/contracts/protocol"
)

// Folder is the path of a working folder.
type Folder string

// Present is a Kit's. Any other trouble with the folder is left to the tool that meets it.
func (f Folder) Present() error {
	if _, err := os.Stat(string(f)); errors.Is(err, fs.ErrNotExist) {
		return protocol.Errorf(protocol.CodeFailed, "the working folder %s no longer exists; bring it back, or resume the thread in another folder with -C", f)
	}
	return nil
}
