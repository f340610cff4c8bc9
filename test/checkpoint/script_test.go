//go:build linux || darwin

// These tests join the store with the real patch engine and walk.
// Each test is a testscript file that works in $WORK/w, with these commands added:
//
//	begin TURN       start a turn; its thread is the part of TURN after a dot, if any
//	run SHELL        run a command as the turn that began last
//	start, finish    bracket a command of that turn, so that other things can happen during it
//	edit PATCH       apply the patch in a file as that turn; with "!", after the user changed its file
//	background on|off
//	end              end that turn, and print what it changed
//	user SHELL       run a command as someone else
//	killed SHELL     run a command in a turn whose process dies in the middle of it;
//	                 if $PLANNED names a patch, the command stands for its writes
//	undo [TURN], redo, preview, diff    print the result
//	mark NAME, same NAME                remember the files, and compare them
package checkpoint_test

import (
	"context"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/lintel/lintel/contracts/protocol"
	checkpoints "github.com/lintel/lintel/modules/checkpoint/adapters"
	checkpoint "github.com/lintel/lintel/modules/checkpoint/contract"
	patches "github.com/lintel/lintel/modules/patch/adapters"
	patch "github.com/lintel/lintel/modules/patch/contract"
	workspaces "github.com/lintel/lintel/modules/workspace/adapters"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"dying-turn": func() {
		dir, _ := os.Getwd()
		s := &session{dir: dir, getenv: os.Getenv}
		var plan patch.Plan
		if len(os.Args) > 2 {
			plan, _ = patches.New().Plan(patch.Site{Dir: dir}, os.Args[2])
		}
		_, err := s.store().Begin("", fmt.Sprint(time.Now().UnixNano())).Changing(context.Background(), plan)
		if err == nil && exec.Command("sh", "-c", os.Args[1]).Run() == nil {
			fmt.Println("dying")
			_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
		}
	}})
}

type session struct {
	dir        string
	getenv     func(string) string
	turns      []checkpoint.Turn
	pending    func()
	background atomic.Bool
	marks      map[string]string
}

// store opens the store anew each time, as after a restart.
func (s *session) store() checkpoint.Store {
	limit, _ := strconv.Atoi(s.getenv("LIMIT"))
	return checkpoints.New(checkpoints.Parts{
		Settings: checkpoint.Settings{CheckpointMaxMB: limit}, Home: s.getenv("STATE"), Dir: s.dir, AddDirs: strings.Fields(s.getenv("ADD")),
		Running: s.background.Load, Patches: patches.New(), Walk: workspaces.Walk,
	})
}

func (s *session) changing(ts *testscript.TestScript, plan patch.Plan) func() {
	done, err := s.turns[len(s.turns)-1].Changing(context.Background(), plan)
	fmt.Fprintln(ts.Stdout(), err)
	return done
}

func (s *session) shell(ts *testscript.TestScript, script string) {
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = s.dir
	if out, err := cmd.CombinedOutput(); err != nil {
		ts.Fatalf("%v: %s", err, out)
	}
}

// tick returns once the times that files get cannot be confused with those of the past.
func tick(ts *testscript.TestScript) {
	for probe, later := ts.Getenv("WORK")+"/probe", time.Now().Add(15*time.Millisecond); ; {
		ts.Check(os.WriteFile(probe, []byte{0}, 0o600))
		if info, err := os.Stat(probe); err != nil || info.ModTime().After(later) {
			return
		}
	}
}

func (s *session) print(ts *testscript.TestScript, result protocol.Undo, err error) {
	var lines []string
	for _, change := range result.Changes {
		lines = append(lines, strings.TrimSpace(change.Kind.Type+" "+change.Path+" "+change.Kind.MovePath))
	}
	for _, path := range result.Kept {
		lines = append(lines, "keep "+path)
	}
	text := fmt.Sprintf("%s\nturns %v\n%s\nerror %v\n", strings.Join(lines, ", "), result.TurnIDs, strings.Join(result.Notes, "\n"), err)
	fmt.Fprint(ts.Stdout(), strings.ToValidUTF8(strings.ReplaceAll(text, s.dir+"/", ""), "?"))
}

func (s *session) files(ts *testscript.TestScript) string {
	var all strings.Builder
	ts.Check(filepath.Walk(s.dir, func(path string, info fs.FileInfo, err error) error {
		data, _ := os.Readlink(path)
		if err == nil && info.Mode().IsRegular() {
			data = ts.ReadFile(path)
		}
		fmt.Fprintf(&all, "%q %v %q\n", path, info.Mode(), data)
		return err
	}))
	return all.String()
}

func (s *session) do(ts *testscript.TestScript, name string, failing bool, arg string) {
	ctx := context.Background()
	switch name {
	case "begin":
		tick(ts)
		_, thread, _ := strings.Cut(arg, ".")
		s.turns = append(s.turns, s.store().Begin(thread, arg))
	case "run":
		defer s.changing(ts, patch.Plan{})()
		s.shell(ts, arg)
	case "start":
		s.pending = s.changing(ts, patch.Plan{})
	case "finish":
		s.pending()
	case "edit":
		plan, err := patches.New().Plan(patch.Site{Dir: s.dir}, "*** Begin Patch\n"+ts.ReadFile("../"+arg)+"*** End Patch\n")
		ts.Check(err)
		defer s.changing(ts, plan)()
		if failing {
			ts.Check(os.WriteFile(plan.Changes[0].Path, []byte("user\n"), 0o644))
		}
		if err := patches.New().Apply(plan); (err != nil) != failing {
			ts.Fatalf("apply: %v", err)
		}
	case "background":
		s.background.Store(arg == "on")
	case "end":
		changes, err := s.turns[len(s.turns)-1].End(ctx)
		s.turns = s.turns[:len(s.turns)-1]
		s.print(ts, protocol.Undo{Changes: changes}, err)
	case "user":
		tick(ts)
		s.shell(ts, arg)
		tick(ts)
	case "killed":
		args := []string{arg}
		if name := ts.Getenv("PLANNED"); name != "" {
			args = append(args, "*** Begin Patch\n"+ts.ReadFile("../"+name)+"*** End Patch\n")
		}
		if ts.Exec("dying-turn", args...) == nil || ts.ReadFile("stdout") != "dying\n" {
			ts.Fatalf("the turn did not get as far as dying")
		}
	case "undo", "redo", "preview":
		result, err := s.store().Undo(ctx, protocol.UndoParams{BeforeTurnID: arg, Redo: name == "redo", Preview: name == "preview"})
		s.print(ts, result, err)
	case "diff":
		changes, err := s.store().Diff(ctx, arg)
		s.print(ts, protocol.Undo{Changes: changes}, err)
	case "mark":
		s.marks[arg] = s.files(ts)
	case "same":
		if now := s.files(ts); now != s.marks[arg] {
			ts.Fatalf("got\n%s\nwant\n%s", now, s.marks[arg])
		}
	}
}

func TestScripts(t *testing.T) { runScripts(t, "testdata") }

func runScripts(t *testing.T, dir string) {
	commands := map[string]func(*testscript.TestScript, bool, []string){}
	for name := range strings.FieldsSeq("begin run start finish edit background end user killed undo redo preview diff mark same") {
		commands[name] = func(ts *testscript.TestScript, failing bool, args []string) {
			s := ts.Value("session").(*session)
			s.getenv = ts.Getenv
			s.do(ts, name, failing, strings.Join(args, " "))
		}
	}
	testscript.Run(t, testscript.Params{Dir: dir, Cmds: commands, Setup: func(env *testscript.Env) error {
		env.Cd = filepath.Join(env.WorkDir, "w")
		env.Setenv("STATE", filepath.Join(env.WorkDir, "state"))
		env.Values["session"] = &session{dir: env.Cd, marks: map[string]string{}}
		return os.MkdirAll(env.Cd, 0o755)
	}})
}

// TestRandomTurnsGoBackAndForth runs commands of which many fail, among names that keep changing kind.
func TestRandomTurnsGoBackAndForth(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	name := func() string {
		return []string{"a", "b", "c", "a/a", "a/b", "b/a", "b/c", "a/b/c"}[random.IntN(8)]
	}
	dir := t.TempDir()
	for round := range 12 {
		script := "mark 0\n"
		for turn := 1; turn <= 4; turn++ {
			script += fmt.Sprintln("begin", turn)
			for range 2 {
				var commands []string
				for range 6 {
					form := []string{"echo $$ >>$1", "mkdir -p $1", "rm -rf $1", "mv $1 $2", "cp -RP $1 $2", "ln -s $2 $1", "chmod 750 $1", "mkdir -p $1; echo x >$1/a"}[random.IntN(8)]
					commands = append(commands, strings.NewReplacer("$1", name(), "$2", name()).Replace(form))
				}
				script += "run 'set +e; " + strings.Join(commands, "; ") + "; echo $$ >>log'\n"
			}
			script += fmt.Sprintf("end\nmark %d\n", turn)
		}
		script += "undo\nsame 3\nundo 2\nsame 1\nundo\nsame 0\nredo\nredo\nsame 3\nredo\nsame 4\nundo 1\nsame 0\n"
		if err := os.WriteFile(filepath.Join(dir, fmt.Sprint(round, ".txtar")), []byte(script), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	runScripts(t, dir)
}

func TestNoCopyOfTheHomeFolder(t *testing.T) {
	home, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil || os.WriteFile(filepath.Join(home, "diary"), []byte("private"), 0o600) != nil {
		t.Fatal("no home folder", err)
	}
	t.Setenv("HOME", home)
	t.Setenv("STATE", t.TempDir())
	for _, dir := range []string{home, "/"} {
		turn := (&session{dir: dir, getenv: os.Getenv}).store().Begin("thread", "turn")
		done, err := turn.Changing(t.Context(), patch.Plan{})
		if err == nil || !strings.Contains(err.Error(), "home folder") {
			t.Errorf("in %s: %v", dir, err)
		}
		done()
		if _, err := turn.End(t.Context()); err != nil {
			t.Error(err)
		}
	}
	if copies, _ := filepath.Glob(os.Getenv("STATE") + "/checkpoints/*/content/*/*"); len(copies) > 0 {
		t.Error("copied", copies)
	}
}
