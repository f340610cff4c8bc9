// Command lintel is a terminal coding agent that keeps a codebase's architecture intact.
package main

import (
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/lintel/lintel/contracts/protocol"
	sandboxes "github.com/lintel/lintel/modules/sandbox/adapters"
	scripts "github.com/lintel/lintel/modules/script/adapters"
	tui "github.com/lintel/lintel/modules/tui/contract"
	version "github.com/lintel/lintel/modules/version/contract"
)

// exit ends the program with a code, after the command has printed all that there is to say.
type exit int

const (
	exitFailed     exit = 1
	exitUsage      exit = 2
	exitViolations exit = 3
)

func (e exit) Error() string { return fmt.Sprintf("exit code %d", int(e)) }

func main() {
	sandboxes.Reenter()
	scripts.Reenter()

	paceCollector()

	parsed := false
	root := rootCommand()
	root.PersistentPreRun = func(*cobra.Command, []string) { parsed = true }
	err := root.Execute()
	if err == nil {
		return
	}
	code, said := errors.AsType[exit](err)
	if !said {
		fmt.Fprintln(os.Stderr, "lintel:", err)
		code = exitFailed
		if !parsed || errors.Is(err, protocol.CodeInvalid) {
			code = exitUsage
		}
	}
	os.Exit(int(code))
}

// paceCollector lets a short run end before its first collection. A run that stays mostly waits, so
// there memory counts for more than the collector's time.
func paceCollector() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(150)
		time.AfterFunc(50*time.Millisecond, func() { debug.SetGCPercent(50) })
	}
}

func rootCommand() *cobra.Command {
	var opts options
	root := &cobra.Command{
		Use:           "lintel [PROMPT]",
		Short:         "A coding agent that keeps a codebase's architecture intact",
		Version:       version.Running().String(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	flags := root.PersistentFlags()
	flags.StringArrayVarP(&opts.overrides, "config", "c", nil, "override a setting, as `key=value`")
	flags.StringVarP(&opts.dir, "cd", "C", "", "work in this `folder`")
	for _, group := range commands {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title})
		for _, build := range group.members {
			command := build(&opts)
			command.GroupID = group.title
			root.AddCommand(command)
		}
	}
	opts.opensTUI(root, tui.New)
	if len(os.Args) > 1 && strings.HasPrefix(os.Args[1], cobra.ShellCompRequestCmd) { // no other start pays for it
		opts.completeValues(root)
	}
	return root
}

// builder makes one command.
type builder = func(*options) *cobra.Command

var commands = []struct {
	title   string
	members []builder
}{
	{"Work:", []builder{execCommand, resumeCommand, forkCommand, reviewCommand, undoCommand, redoCommand, webCommand}},
	{"Threads:", []builder{threadsCommand, replayCommand, exportCommand, worktreeCommand, workflowCommand, scheduleCommand, memoryCommand}},
	{"Setup:", []builder{loginCommand, modelsCommand, trustCommand, mcpCommand, skillsCommand, pluginCommand, hooksCommand}},
	{"Safety:", []builder{doctorCommand, sandboxCommand, execpolicyCommand, auditCommand}},
	{"For other programs:", []builder{serverCommand, acpCommand}},
}
