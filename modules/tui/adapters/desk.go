package adapters

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
	disk "github.com/lintel/lintel/modules/disk/contract"
)

const (
	// Only the end of the history is read, and a longer prompt than longestRemembered is left out of it.
	historyRead, longestRemembered = 512 << 10, 32 << 10
	largestImage                   = 32 << 20
)

// Desk is an app.Desk, with the state folder and the working folder of this machine.
type Desk struct{ Home, Dir string }

type historyEntry struct {
	Text string `json:"text"`
}

func (d Desk) historyFile() string { return filepath.Join(d.Home, "history.jsonl") }

// History passes over lines that are cut or damaged.
func (d Desk) History() (prompts []string) {
	file, err := os.Open(d.historyFile())
	if err != nil {
		return nil
	}
	defer file.Close()
	_, _ = file.Seek(-historyRead, io.SeekEnd) // a shorter file is read from its start
	data, _ := io.ReadAll(file)
	for line := range bytes.Lines(data) {
		var entry historyEntry
		if json.Unmarshal(line, &entry) == nil && entry.Text != "" {
			prompts = append(prompts, entry.Text)
		}
	}
	return prompts
}

// Remember appends with one write, so that several processes need no lock.
func (d Desk) Remember(prompt string) error {
	if len(prompt) > longestRemembered {
		return nil
	}
	file, err := os.OpenFile(d.historyFile(), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err == nil {
		err = errors.Join(json.NewEncoder(file).Encode(historyEntry{prompt}), file.Close())
	}
	if err != nil {
		return fmt.Errorf("keep the prompt in the history: %w", err)
	}
	return nil
}

// Image implements app.Desk.
func (d Desk) Image(path string) (protocol.Input, error) {
	var data []byte
	var err error
	if path == "" {
		data, err = clipboardImage()
	} else if info, failed := os.Stat(d.resolve(path)); failed != nil {
		err = fmt.Errorf("attach an image: %w", failed)
	} else if info.Mode().IsRegular() && info.Size() <= largestImage {
		data, err = os.ReadFile(d.resolve(path))
	}
	kind := http.DetectContentType(data)
	if err == nil && (!strings.HasPrefix(kind, "image/") || len(data) > largestImage) {
		err = fmt.Errorf("attach %s: it is not an image of at most %d MiB", path, largestImage>>20)
	}
	return protocol.Input{Type: protocol.InputImage, URL: "data:" + kind + ";base64," + base64.StdEncoding.EncodeToString(data)}, err
}

// Save never replaces a file.
func (d Desk) Save(name, text string) (string, error) {
	path := d.resolve(name)
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err == nil {
		_, err = file.WriteString(text)
		err = errors.Join(err, file.Close())
	}
	if err != nil {
		return "", fmt.Errorf("export the thread: %w", err)
	}
	return path, nil
}

// Tilde implements app.Desk.
func (d Desk) Tilde(path string) string {
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(path+string(filepath.Separator), home+string(filepath.Separator)) {
		return "~" + path[len(home):]
	}
	return path
}

func (d Desk) resolve(path string) string {
	if path = disk.Expand(path); filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(d.Dir, path)
}
