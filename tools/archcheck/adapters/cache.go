package adapters

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"

	archcheck "github.com/lintel/lintel/tools/archcheck/contract"
	"github.com/lintel/lintel/tools/archcheck/domain"
)

// cacheFormat must change with the way that members are counted or recorded.
const cacheFormat = "2"

// surfaceCache keeps the last few measurements of each contract. A record holds while the content of
// its inputs is the same. A cache that cannot be read or written costs only time.
type surfaceCache struct {
	dir     string // empty keeps the records in memory alone
	records map[string][]record
}

type record struct {
	Inputs  []string
	Digest  string
	Surface domain.Surface
}

func cacheKey(root string, contract domain.Contract) string {
	key := fmt.Appendf(nil, "%q", append([]string{cacheFormat, runtime.Version(), root, contract.Module.ID}, contract.Module.PublicEntrypoints...))
	return fmt.Sprintf("%x.json", sha256.Sum256(key))
}

func (c surfaceCache) get(root string, contract domain.Contract, v *view) (domain.Surface, bool) {
	key := cacheKey(root, contract)
	if c.records[key] == nil && c.dir != "" {
		var stored []record
		if data, err := os.ReadFile(filepath.Join(c.dir, key)); err == nil && json.Unmarshal(data, &stored) == nil {
			c.records[key] = stored
		}
	}
	for _, r := range c.records[key] {
		if contract.Settled(r.Surface) && r.Digest == v.digest(contract, r.Inputs) {
			return r.Surface, true
		}
	}
	return domain.Surface{}, false
}

func (c surfaceCache) put(root string, contract domain.Contract, surface domain.Surface, inputs []string, v *view) {
	const kept = 4
	key := cacheKey(root, contract)
	records := slices.Insert(c.records[key], 0, record{inputs, v.digest(contract, inputs), surface})
	c.records[key] = records[:min(kept, len(records))]
	if data, err := json.Marshal(c.records[key]); err == nil && c.dir != "" && os.MkdirAll(c.dir, 0o700) == nil {
		_ = replaceFile(filepath.Join(c.dir, key), data, 0o600)
	}
}

// view is the disk with an overlay, by absolute path, for the time of one measurement.
type view struct {
	overlay map[string][]byte
	digests map[string][]byte
	buffer  [32 << 10]byte
}

func (v *view) read(file string) ([]byte, error) {
	if content, replaced := v.overlay[file]; replaced {
		return content, nil
	}
	return readIfPresent(file)
}

func (v *view) digest(contract domain.Contract, inputs []string) string {
	sum := sha256.New()
	sum.Write([]byte(contract.Setting()))
	for _, input := range inputs {
		if v.digests[input] == nil {
			v.digests[input] = v.hash(input)
		}
		sum.Write(v.digests[input])
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}

// goFiles lists a folder's Go files without its tests. Those that the overlay deletes read as nil.
func (v *view) goFiles(input string) []string {
	var files []string
	entries, _ := os.ReadDir(input)
	for _, entry := range entries {
		files = append(files, filepath.Join(input, entry.Name()))
	}
	for file := range v.overlay {
		if filepath.Dir(file) == input {
			files = append(files, file)
		}
	}
	files = slices.DeleteFunc(files, func(file string) bool {
		return !strings.HasSuffix(file, ".go") || strings.HasSuffix(file, "_test.go") || strings.ContainsAny(filepath.Base(file)[:1], "._")
	})
	slices.Sort(files)
	return slices.Compact(files)
}

// hash covers a file, or the Go files of a folder.
func (v *view) hash(input string) []byte {
	sum := sha256.New()
	for _, file := range append(v.goFiles(input), input) {
		if size, exists := v.copy(sum, file); exists {
			fmt.Fprintf(sum, "\n%q %d\n", file, size)
		}
	}
	return sum.Sum(nil)
}

// copy keeps nothing, since every run hashes all the contracts' files.
func (v *view) copy(to io.Writer, name string) (size int64, exists bool) {
	if content, replaced := v.overlay[name]; replaced {
		_, _ = to.Write(content) // a hash does not fail
		return int64(len(content)), content != nil
	}
	file, err := os.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return 0, false
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return 0, false
	}
	size, err = io.CopyBuffer(to, io.LimitReader(file, archcheck.MaxFileSize), v.buffer[:])
	return size, err == nil
}
