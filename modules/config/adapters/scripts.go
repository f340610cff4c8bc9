package adapters

import (
	"bytes"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"

	disk "github.com/lintel/lintel/modules/disk/contract"
)

var rootAlias = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(PROJECT_DIR(:-[^}]*)?|\$[{(]?(PWD|pwd|workspaceFolder)|--show-toplevel)[})\\"']*/`)
})

// Scripts reads the scripts under root that a text names, by their slash-separated paths. A script is a
// text file that starts with #!, is executable or has an interpreter's extension. Its path is relative, or
// starts with root or with something that stands for it, such as $CLAUDE_PROJECT_DIR.
func Scripts(root, text string) map[string][]byte {
	found := map[string][]byte{}
	dir, err := os.OpenRoot(root)
	if err != nil {
		return found
	}
	defer dir.Close()
	text = rootAlias().ReplaceAllString(strings.ReplaceAll(text, root+"/", `"./`), `"./`)
	split := func(separators string) []string {
		return strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(separators, r) })
	}
	// The second way of splitting finds quoted names that hold spaces.
	words := slices.Concat(split(" \t\r\n\"'`\\,;&|<>=()[]{}"), split("\r\n\"'\\"))
	slices.Sort(words)
	for _, word := range slices.Compact(words) {
		name := path.Clean(word)
		if data, ok := readScript(dir, name); ok {
			found[name] = data
		}
	}
	return found
}

func readScript(dir *os.Root, name string) ([]byte, bool) {
	file, err := dir.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0) // a named pipe would block
	if err != nil {
		return nil, false
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return nil, false
	}
	data, err := disk.ReadAll(file, maxFileBytes)
	interpreted := slices.Contains(strings.Fields(".sh .bash .zsh .py .js .mjs .cjs .ts .mts .rb .pl .php .lua .go .ps1 .cmd .bat"), path.Ext(name))
	// Only binary data has a zero byte in its first line: a shell runs a script that has one further down.
	firstLine, _, _ := bytes.Cut(data, []byte("\n"))
	return data, err == nil && (interpreted || bytes.HasPrefix(data, []byte("#!")) || info.Mode()&0o111 != 0 && !bytes.Contains(firstLine, []byte{0}))
}
