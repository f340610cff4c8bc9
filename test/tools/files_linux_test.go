package tools_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/lintel/lintel/contracts/protocol"
)

const utf16 = "\xff\xfea\x00\r\x00\n\x00\xe9\x00\r\x00\n\x00"

func TestReadFile(t *testing.T) {
	t.Parallel()
	b := newBench(t, protocol.Model{}, map[string]string{
		"clean": "a\né\n", "dos": "\ufeffa\r\né\r\n", "wide": utf16, "empty": "", "data": "a\x00b", "d/sub/x": "", "d/y": "",
		"many": strings.Repeat("123456789\n", 9000), "minified": strings.Repeat("é", 200_000) + "\nnext", "shot": "\x89PNG\r\n\x1a\nrest",
	})
	b.must(syscall.Mkfifo(filepath.Join(b.dir, "pipe"), 0o600))
	for path, want := range map[string]string{
		"clean": "^a\né\n$", "dos": "^a\né\n$", "wide": "^a\né\n$", "empty": `^\[empty\]$`, "data": "binary file", "d": "^sub/\ny\n$",
		"many": `9\n\[more follows: read again with offset 3961\]$`, "minified": `é…\[line 1 is cut: it has 400001 bytes\]\nnext$`,
		"pipe": "not a regular file", "absent": "no such file",
	} {
		b.gives("read_file", args{"path": path}, want)
	}
	b.gives("read_file", args{"path": "clean", "offset": 2, "limit": 1}, "^é\n$")
	b.gives("read_file", args{"path": "clean", "offset": 3}, "the last line is 2")
	shot := b.gives("read_file", args{"path": "shot"}, "image/png")
	if len(shot.Images) != 1 || len(shot.Images[0].Data) != 12 || !slices.Equal(shot.Paths, []string{filepath.Join(b.dir, "shot")}) {
		t.Errorf("the result is %+v", shot)
	}
}

func TestSearch(t *testing.T) {
	t.Parallel()
	b := newBench(t, protocol.Model{}, map[string]string{
		".gitignore": "out/\n", "out/built.go": "needle\n", "a.go": "1\n2\nneedle\n4\nNeedle\n6\n7\n", "src/b.ts": "\ufeffneedle\r\n", "src/deep/c.go": "",
		"blob": "needle\x00", "wide": utf16, "min.js": strings.Repeat("x", 300_000) + "pin" + strings.Repeat("y", 900),
		"big": strings.Repeat("0123456\n", 16383) + "before\nstraddles\nafter\n",
	})
	for _, c := range []struct {
		in   args
		want string
	}{
		{args{"pattern": "^needle$"}, "^a.go:3:needle\nsrc/b.ts:1:needle\n$"},
		{args{"pattern": "needle", "ignore_case": true, "context": 1, "path": "a.go"}, "^a.go-2-2\na.go:3:needle\na.go-4-4\na.go:5:Needle\na.go-6-6\n$"},
		{args{"pattern": "needle", "glob": "*.go", "no_ignore": true, "files_only": true}, "^a.go\nout/built.go\n$"},
		{args{"pattern": "needle", "glob": "!*.go"}, "^src/b.ts:1:needle\n$"},
		{args{"pattern": "é$"}, "^wide:2:é\n$"},
		{args{"pattern": "pin"}, "^min.js:1:…x{100,200}piny{100,300}…\n$"},
		{args{"pattern": "straddles", "context": 1}, "^big-16384-before\nbig:16385:straddles\nbig-16386-after\n$"},
		{args{"pattern": "0123"}, `\n\[more matches here, and in 0 more files`},
		{args{"pattern": "absent"}, "^No matches"},
		{args{"pattern": "f("}, "missing closing"},
		{args{"pattern": `a\nb`}, "each line is matched alone"},
	} {
		b.gives("grep", c.in, c.want)
	}
	for pattern, want := range map[string]string{
		"*.go": "^a.go\nsrc/deep/c.go\n$", "./*.go": "^a.go\n$", "src/*": "^src/b.ts\n$", "**/*.{ts,js}": "^min.js\nsrc/b.ts\n$",
		b.dir + "/src/**/*.go": "^src/deep/c.go\n$", "*.rs": "^No files", "absent/*": "no such file", "[": "not a valid glob",
	} {
		b.gives("glob", args{"pattern": pattern}, want)
	}
}

func TestFileToolsObeyTheSandbox(t *testing.T) {
	t.Parallel()
	b := newBench(t, protocol.Model{}, map[string]string{".env": "TOKEN=unseen-value-1\n", ".env.example": "TOKEN=\n"})
	outside := t.TempDir()
	b.write(filepath.Join(b.home, "config.yaml"), "TOKEN: unseen-value-2\n")
	for link, target := range map[string]string{"env": ".env", "home": b.home, "away": outside} {
		b.must(os.Symlink(target, filepath.Join(b.dir, link)))
	}
	for _, path := range []string{".env", "env", "home/config.yaml", "/proc/self/environ"} {
		b.gives("read_file", args{"path": path}, "may hold secrets")
		b.gives("grep", args{"pattern": ".", "path": path}, "may hold secrets")
		b.gives("edit_file", args{"path": path, "old_string": "TOKEN", "new_string": "x"}, "may hold secrets")
		b.gives("write_file", args{"path": path, "content": "x", "overwrite": true}, "may hold secrets")
	}
	b.gives("grep", args{"pattern": "TOKEN", "path": "..", "no_ignore": true}, "^.env.example:1:TOKEN=\n$")
	b.gives("write_file", args{"path": "away/new", "content": "x"}, "outside what the agent may write")
}

func TestWholeFiles(t *testing.T) {
	t.Parallel()
	b := newBench(t, protocol.Model{}, map[string]string{"dos": "\ufeffa\r\nb\r\n", "blank": "\n", "open": "a", "closed": "a\n", "twice": "x x\n", "gone": "x", "cleared": "a\nb\n"})
	b.gives("write_file", args{"path": "dos", "content": "c\n"}, "already exists")
	b.gives("write_file", args{"path": "dos", "overwrite": true}, "give the file's content")
	b.gives("edit_file", args{"path": "twice", "old_string": "x", "new_string": "y"}, "^Error")
	b.gives("edit_file", args{"path": "twice", "old_string": "x", "new_string": "y", "replace_all": true}, "M twice")
	b.gives("write_file", args{"path": "gone", "delete": true}, "D gone")
	for path, content := range map[string]string{"dos": "c\nd\n", "blank": "e\n", "open": "f\n", "closed": "g", "new/file": "h", "cleared": ""} {
		b.gives("write_file", args{"path": path, "content": content, "overwrite": true}, "^Success")
	}
	for path, want := range map[string]string{"dos": "\ufeffc\r\nd\r\n", "blank": "e\n", "open": "f\n", "closed": "g", "new/file": "h", "twice": "y y\n", "gone": "", "cleared": ""} {
		if got, err := os.ReadFile(filepath.Join(b.dir, path)); string(got) != want || (err != nil) != (path == "gone") {
			t.Errorf("%s holds %q, %v", path, got, err)
		}
	}
}

func TestSpecs(t *testing.T) {
	for _, patches := range []bool{false, true} {
		specs := newBench(t, protocol.Model{Patches: patches}, nil).tools.Specs()
		encoded, _ := json.Marshal(specs)
		offers := func(name string) bool {
			return slices.ContainsFunc(specs, func(spec protocol.ToolSpec) bool { return spec.Name == name })
		}
		if len(encoded) > 6000 || offers("apply_patch") != patches || offers("edit_file") == patches || offers("web_fetch") {
			t.Errorf("%d bytes: %s", len(encoded), encoded)
		}
	}
}

func TestFileToolsNeverTakeTheHostsFileForACommands(t *testing.T) {
	t.Parallel()
	b := newBench(t, protocol.Model{}, nil)
	dir, err := os.MkdirTemp("/tmp", "shadow")
	b.must(err)
	t.Cleanup(func() { b.must(os.RemoveAll(dir)) })
	for _, name := range []string{"replaced", "removed", "remade/old", "untouched"} {
		b.write(filepath.Join(dir, name), "the host's\n")
	}
	b.must(os.Symlink("untouched", filepath.Join(dir, "link")))
	b.gives("exec_command", args{"cmd": "cd " + dir + " && rm -r removed remade link && mkdir remade && echo mine | tee replaced new link"}, "^Exit code 0")
	for _, name := range []string{"replaced", "new", "removed", "remade/old", "link", "."} {
		b.gives("read_file", args{"path": filepath.Join(dir, name)}, "stays in the sandbox.*use a command")
	}
	b.gives("grep", args{"pattern": "host", "path": dir}, "stays in the sandbox")
	b.gives("edit_file", args{"path": dir + "/replaced", "old_string": "mine", "new_string": "ours"}, "stays in the sandbox")
	b.gives("read_file", args{"path": dir + "/untouched"}, "^the host's\n$")
}

func TestTheTemporaryFoldersVariableIsNoFolderName(t *testing.T) {
	t.Parallel()
	b := newBench(t, protocol.Model{}, nil)
	b.gives("write_file", args{"path": "$TMPDIR/try.py", "content": "1"}, "expand no variables")
	b.gives("edit_file", args{"path": "${TMPDIR}/try.py", "old_string": "", "new_string": "1"}, "expand no variables")
	b.gives("read_file", args{"path": "$TMPDIR/out"}, "expand no variables")
	b.gives("write_file", args{"path": "routes/$id.tsx", "content": "1"}, "^Success")
}

func TestAnEditDoesNotBringBackAVanishedWorkspace(t *testing.T) {
	t.Parallel()
	b := newBench(t, protocol.Model{}, nil)
	b.must(os.Remove(b.dir))
	b.gives("write_file", args{"path": "new", "content": "1"}, "there is no folder")
	if _, err := os.Stat(b.dir); err == nil {
		t.Error("the workspace was made again")
	}
}
