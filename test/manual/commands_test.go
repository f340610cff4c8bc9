//go:build linux

package manual_test

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/lintel/lintel/test/programs"
)

var (
	shipped     = []string{"lintel", "archcheck", "apply_patch"}
	commandWord = regexp.MustCompile(`^[a-z][a-z_-]*$`)
	placeholder = regexp.MustCompile(`^[A-Z]+$`)
	helps       sync.Map // a command's words to its help
)

// invocation is a call of a shipped program: its words up to the last subcommand, and the rest.
type invocation struct {
	path, rest []string
	help       string
}

func (d *desk) help(path []string, rest ...string) (string, error) {
	cmd := exec.Command(filepath.Join(programs.Dir(d.t), path[0]), slices.Concat(path[1:], []string{"--help"}, rest)...)
	cmd.Env = d.env
	out, err := cmd.CombinedOutput()
	if err != nil {
		err = fmt.Errorf("%s %s: %s", strings.Join(path, " "), strings.Join(rest, " "), out)
	}
	return string(out), err
}

// parse has the real program find the command and read its flags. With --help it goes no further.
func (d *desk) parse(argv []string) (call invocation, err error) {
	call.path, call.rest = argv[:1], argv[1:]
	for {
		path := call.path
		help, _ := helps.LoadOrStore(strings.Join(path, " "), sync.OnceValues(func() (string, error) { return d.help(path) }))
		if call.help, err = help.(func() (string, error))(); err != nil {
			return call, err
		}
		if len(call.rest) == 0 || !commandWord.MatchString(call.rest[0]) || !strings.Contains(call.help, " [command]\n") {
			break
		}
		if !strings.Contains(call.help, "\n  "+call.rest[0]+" ") || call.rest[0] == argv[0] {
			return call, fmt.Errorf("%s has no command %q", strings.Join(path, " "), call.rest[0])
		}
		call.path, call.rest = argv[:len(path)+1], call.rest[1:]
	}
	if argv[0] != "apply_patch" && slices.ContainsFunc(call.rest, func(word string) bool { return strings.HasPrefix(word, "-") }) {
		_, err = d.help(call.path, call.rest...)
	}
	return call, err
}

// mention parses a command that prose names, in which brackets mark what is optional.
func (d *desk) mention(span string) error {
	argv := strings.Fields(strings.NewReplacer("[", "", "]", "", " N", " 1").Replace(span))
	if len(argv) < 2 || !slices.Contains(shipped, argv[0]) {
		return nil
	}
	_, err := d.parse(argv)
	return err
}
