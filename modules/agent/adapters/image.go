// Package adapters reaches the working folder for the engine and its clients, and reads what a user attaches.
package adapters

import (
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
	disk "github.com/lintel/lintel/modules/disk/contract"
)

const maxImage = 32 << 20

// LoadImage is an agent.LoadImage.
func LoadImage(dir string, input protocol.Input) (protocol.Image, error) {
	var data []byte
	var err error
	if input.Type == protocol.InputLocalImage {
		data, err = readImage(dir, input.Path)
	} else if _, encoded, ok := strings.Cut(input.URL, ";base64,"); ok && strings.HasPrefix(input.URL, "data:") {
		data, err = base64.StdEncoding.DecodeString(encoded)
	} else {
		err = errors.New("its URL is not of the form data:image/png;base64,DATA")
	}
	kind := http.DetectContentType(data)
	if err == nil && (len(data) > maxImage || !slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, kind)) {
		err = fmt.Errorf("it is not a PNG, JPEG, GIF or WebP image of at most %d MiB", maxImage>>20)
	}
	if err != nil {
		return protocol.Image{}, protocol.Errorf(protocol.CodeInvalid, "%s: %v", strings.TrimSpace("attach the image "+input.Path), err)
	}
	return protocol.Image{MediaType: kind, Data: data}, nil
}

func readImage(dir, path string) ([]byte, error) {
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	return disk.ReadFile(path, maxImage)
}
