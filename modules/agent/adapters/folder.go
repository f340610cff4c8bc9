package adapters

import (
	"cmp"
	"context"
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

// Search performs protocol.FileSearch with a function that ranks a folder's paths.
func (f Folder) Search(ctx context.Context, params protocol.FileSearchParams, rank func(ctx context.Context, dir, query string, limit int) ([]string, error)) (protocol.Page[protocol.FileMatch], error) {
	const usual, most = 20, 200
	page := protocol.Page[protocol.FileMatch]{Data: []protocol.FileMatch{}}
	paths, err := rank(ctx, string(f), params.Query, min(cmp.Or(max(params.Limit, 0), usual), most))
	for _, path := range paths {
		page.Data = append(page.Data, protocol.FileMatch{Path: path})
	}
	return page, err
}

// Create performs protocol.FileCreate with a function that writes all the files or none.
func (f Folder) Create(files []protocol.File, write func(dir string, texts map[string]string) error) error {
	texts := map[string]string{}
	for _, file := range files {
		texts[file.Path] = file.Text
	}
	err := write(string(f), texts)
	if errors.Is(err, fs.ErrExist) {
		return protocol.Errorf(protocol.CodeConflict, "%v", err)
	}
	return err
}
