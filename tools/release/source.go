package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"time"
)

// source is a fresh clone of one commit. Building there keeps out uncommitted files and converted line
// ends, and lets the go command stamp the version, which it takes from the tags.
type source struct {
	dir, scratch string
	committed    time.Time
}

func checkOut(scratch string) (source, error) {
	facts, err := output(".", nil, "git", "rev-parse", "HEAD", "--show-toplevel")
	if err != nil {
		return source{}, err
	}
	commit, origin, _ := strings.Cut(strings.TrimSpace(string(facts)), "\n")
	fmt.Fprintf(os.Stderr, "Building commit %s with %s. Uncommitted changes are left out.\n", commit, runtime.Version())
	s := source{dir: filepath.Join(scratch, "source"), scratch: scratch}
	if _, err := output(".", nil, "git", "clone", "--quiet", "--no-checkout", "--config", "core.autocrlf=false", "--", origin, s.dir); err != nil {
		return s, err
	}
	if _, err := output(s.dir, nil, "git", "checkout", "--quiet", "--detach", commit); err != nil {
		return s, err
	}
	stamp, err := output(s.dir, nil, "git", "log", "-1", "--no-show-signature", "--format=format:%ct")
	if err != nil {
		return s, err
	}
	seconds, err := strconv.ParseInt(string(stamp), 10, 64)
	s.committed = time.Unix(seconds, 0).UTC()
	return s, err
}

// goTool runs the go command for a target, overriding the user's settings that would change the result.
func (s source) goTool(t target, args ...string) ([]byte, error) {
	system, arch, _ := strings.Cut(string(t), "/")
	return output(s.dir, []string{
		"GOOS=" + system, "GOARCH=" + arch, "CGO_ENABLED=0", "GOAMD64=v1", "GOARM64=v8.0", "GOFIPS140=off",
		"GOEXPERIMENT=", "GOWORK=off", "GOFLAGS=-mod=readonly",
	}, "go", args...)
}

// build compiles the programs for a target, and returns their folder.
func (s source) build(t target) (string, error) {
	dir := filepath.Join(s.scratch, t.folder()) + string(filepath.Separator)
	_, err := s.goTool(t, "build", "-trimpath", "-buildvcs=true", "-ldflags=-s -w", "-o", dir, "./cmd/...")
	return dir, err
}

func (s source) programs(t target) (map[string]file, error) {
	dir, err := s.build(t)
	if err != nil {
		return nil, err
	}
	built, err := os.ReadDir(dir)
	files := map[string]file{}
	for _, entry := range built {
		content, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		if err != nil {
			return nil, err
		}
		files[entry.Name()] = file{content, 0o755}
	}
	return files, err
}

// companions are the files that every archive has.
func (s source) companions() (map[string]file, error) {
	notices, err := s.notices()
	if err != nil {
		return nil, err
	}
	licence, err := os.ReadFile(filepath.Join(s.dir, "LICENSE"))
	if err != nil {
		return nil, err
	}
	files := map[string]file{"LICENSE": {licence, 0o644}, "THIRD-PARTY-NOTICES.txt": {notices, 0o644}}
	host, err := s.build(target(runtime.GOOS + "/" + runtime.GOARCH))
	if err != nil {
		return nil, err
	}
	for _, program := range []string{"lintel", "archcheck"} {
		// Each has the name under which its shell looks for it.
		for shell, name := range map[string]string{"bash": program, "zsh": "_" + program, "fish": program + ".fish", "powershell": program + ".ps1"} {
			script, err := output(s.scratch, nil, filepath.Join(host, program), "completion", shell)
			if err != nil {
				return nil, err
			}
			files["completions/"+shell+"/"+name] = file{script, 0o644}
		}
	}
	return files, nil
}

func output(dir string, env []string, program string, args ...string) ([]byte, error) {
	var complaint bytes.Buffer
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Stderr = dir, &complaint
	cmd.Env = append(cmd.Environ(), env...)
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("run %s: %w: %s", cmd, err, bytes.TrimSpace(complaint.Bytes()))
	}
	return out, nil
}
