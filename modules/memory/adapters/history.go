package adapters

import (
	"slices"
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
	memory "github.com/lintel/lintel/modules/memory/contract"
	"github.com/lintel/lintel/modules/memory/domain"
)

// log is git's, for what this project may see.
func (s Store) log(options ...string) (string, error) {
	if ok, err := s.exists(); !ok {
		return "", err
	}
	return s.git(slices.Concat([]string{"log", "--no-renames"}, options, []string{"--"}, s.folders())...)
}

// Log describes the changes, the newest first.
func (s Store) Log(diffs bool) (string, error) {
	const format, date = "--format=%h  %ad  %s", "--date=format-local:%Y-%m-%d %H:%M"
	if diffs {
		return s.log(format+"%+b", date, "--patch")
	}
	return s.log(format, date)
}

// Revert undoes a change, by default the last one, with a new change that it describes.
func (s Store) Revert(id string) (done string, err error) {
	err = s.alone(func() error {
		if err := s.keepOutsideEdits(); err != nil {
			return err
		}
		changes, err := s.log("--format=%H %s")
		if err != nil {
			return err
		}
		matches := slices.DeleteFunc(slices.Collect(strings.Lines(changes)), func(line string) bool { return !strings.HasPrefix(line, id) })
		if len(matches) == 0 || id != "" && len(matches) > 1 {
			return protocol.Errorf(protocol.CodeNotFound, "found no single change to revert; 'lintel memory log' lists this project's")
		}
		commit, subject, _ := strings.Cut(strings.TrimSpace(matches[0]), " ")
		edits, err := s.inverse(commit)
		if err != nil {
			return err
		}
		message := "Revert " + commit[:7] + ": " + subject + "\n\n" + domain.Summary(edits)
		revert, err := s.apply(message, edits)
		done = revert + "  " + message
		return err
	})
	return done, err
}

// inverse gives the edits that take a commit's notes back.
func (s Store) inverse(commit string) (edits []memory.Edit, err error) {
	raw, err := s.git("diff-tree", "-r", "-z", "--root", "--no-commit-id", "--no-renames", commit)
	if err != nil {
		return nil, err
	}
	blob := func(id string) (string, error) {
		if strings.Trim(id, "0") == "" {
			return "", nil
		}
		return s.git("cat-file", "blob", id)
	}
	// Each file has two fields: ":mode mode blob blob status" and its path.
	for fields := strings.Split(raw, "\x00"); len(fields) >= 2; fields = fields[2:] {
		file, ok := s.noteAt(fields[1])
		if !ok {
			continue
		}
		edit, change := memory.Edit{File: file}, strings.Fields(fields[0])
		if edit.Text, err = blob(change[2]); err != nil {
			return nil, err
		}
		if edit.Was, err = blob(change[3]); err != nil {
			return nil, err
		}
		edits = append(edits, edit)
	}
	return edits, nil
}
