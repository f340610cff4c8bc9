//go:build bench

package bench

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lintel/lintel/contracts/client"
	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/test/programs"
	scripted "github.com/lintel/lintel/tools/scripted/contract"
)

// The SDKs' scripts take the program and the number of turns.
const (
	typeScript = `import { launch, startThread } from "./sdk.mjs";
const client = await launch({ command: process.argv[1] }), thread = await startThread(client, {});
for (let n = 0; n < process.argv[2]; n++) console.log((await thread.run("Hello.")).text);
await client.close();`
	codexTypeScript = `const { Codex } = await import(process.env.LINTEL_TEST_TOOLS + "/codex/node_modules/@openai/codex-sdk/dist/index.js");
const thread = new Codex({ codexPathOverride: process.argv[1] }).startThread();
for (let n = 0; n < process.argv[2]; n++) console.log((await thread.run("Hello.")).finalResponse);`
	python = `import sys, lintel_sdk
with lintel_sdk.Client(sys.argv[1]) as client:
    thread = lintel_sdk.start_thread(client, {})
    for _ in range(int(sys.argv[2])): print(thread.run("Hello.").text)`
	codexPython = `import sys, openai_codex
with openai_codex.Codex(openai_codex.CodexConfig(codex_bin=sys.argv[1])) as codex:
    thread = codex.thread_start()
    for _ in range(int(sys.argv[2])): print(thread.run("Hello.").final_response)`
)

var streamed = scripted.Reply{Text: strings.Repeat("word ", 200) + "Done.", Deltas: 200}

// BenchmarkClients starts a thread and runs n turns of 200 deltas through each interface. The TypeScript and
// Python SDKs are whole programs, beside Codex's SDKs on Codex CLI; the others find their server running.
func BenchmarkClients(b *testing.B) {
	for _, c := range []struct {
		name         string
		lintel, peer func(a *agent, turns int) timing
	}{
		{"stdio", overStdio, overStdio},
		{"acp", overACP, nil},
		{"go-stdio", goSDK("stdio://"), nil},
		{"go-socket", goSDK("unix://"), nil},
		{"go-websocket", goSDK("ws://127.0.0.1:0"), nil},
		{"typescript", node(typeScript), node(codexTypeScript)},
		{"python", pythonSDK(python), pythonSDK(codexPython)},
	} {
		scale(b, c.name, 2, func(b *testing.B, n int) (_, other timing) {
			lintel, codex := agents(b)
			lintel.serve(saying(streamed))
			if codex.serve(saying(streamed)); c.peer != nil {
				other = c.peer(codex, n)
			}
			return c.lintel(lintel, n), other
		})
	}
}

func overStdio(a *agent, turns int) timing {
	s := a.appServer()
	a.b.Cleanup(s.stop)
	return func() cost {
		return a.during(func() {
			id := s.startThread(0)
			for range turns {
				s.startTurn(id)
				m := s.read()
				for ; m.Method != "turn/completed"; m = s.read() {
				}
				if m.Params.Turn.Status != "completed" {
					a.b.Fatalf("%s: a turn is %s", a.program, m.Params.Turn.Status)
				}
			}
		})
	}
}

func overACP(a *agent, turns int) timing {
	s := a.speaking("acp")
	a.b.Cleanup(s.stop)
	const request = `{"jsonrpc":"2.0","id":1,"method":%q,"params":%s}`
	s.call(fmt.Sprintf(request, "initialize", `{"protocolVersion":1}`))
	return func() cost {
		return a.during(func() {
			id := s.call(fmt.Sprintf(request, "session/new", fmt.Sprintf(`{"cwd":%q,"mcpServers":[]}`, a.work))).Result.SessionID
			for range turns {
				prompt := fmt.Sprintf(`{"sessionId":%q,"prompt":[{"type":"text","text":"Hello."}]}`, id)
				if reason := s.call(fmt.Sprintf(request, "session/prompt", prompt)).Result.StopReason; reason != "end_turn" {
					a.b.Fatalf("a turn ended with %q", reason)
				}
			}
		})
	}
}

func goSDK(listen string) func(*agent, int) timing {
	return func(a *agent, turns int) timing {
		b, cmd := a.b, a.command("app-server", "--listen", listen)
		var c *client.Client
		var err error
		if listen == "stdio://" {
			c, err = client.Spawn(b.Context(), cmd, client.Options{})
		} else {
			c, err = client.Dial(b.Context(), announced(b, cmd), client.Options{})
		}
		must(b, err)
		b.Cleanup(func() { must(b, c.Close()) })
		return func() cost {
			return a.during(func() {
				thread, err := c.Start(b.Context(), protocol.ThreadStartParams{}, nil)
				must(b, err)
				for range turns {
					if result, err := thread.Run(b.Context(), protocol.TurnStartParams{Input: client.Text("Hello.")}, nil); result.Text != streamed.Text {
						b.Fatalf("a turn gave %q: %v", result.Text, err)
					}
				}
			})
		}
	}
}

// announced starts a server that lasts as long as the benchmark, and gives the address that it prints.
func announced(b *testing.B, cmd *exec.Cmd) string {
	out, err := cmd.StdoutPipe()
	must(b, err)
	cmd.Stderr = cmd.Stdout
	must(b, cmd.Start())
	b.Cleanup(func() {
		must(b, cmd.Process.Signal(os.Interrupt))
		must(b, cmd.Wait())
	})
	line, err := bufio.NewReader(out).ReadString('\n')
	must(b, err)
	words := strings.Fields(line)
	return words[len(words)-1]
}

func (a *agent) script(turns int, words ...string) timing {
	return func() cost {
		cmd := a.in(exec.Command(words[0], append(words[1:], a.program, fmt.Sprint(turns))...))
		cmd.Env = append(cmd.Env, "PYTHONPATH="+filepath.Join(programs.Root(a.b), "contracts", "python"), "PYTHONPYCACHEPREFIX="+filepath.Join(a.home, "pycache"))
		return run(a.b, cmd, strings.Repeat(streamed.Text+"\n", turns))
	}
}

func node(script string) func(*agent, int) timing {
	return func(a *agent, turns int) timing {
		root := programs.Root(a.b)
		wall(a.b, a.in(exec.Command(root+"/modules/web/page/node_modules/.bin/esbuild", root+"/contracts/typescript/src/node.ts", "--bundle", "--platform=node", "--format=esm", "--outfile=sdk.mjs")))
		return a.script(turns, "node", "--input-type=module", "--eval", script)
	}
}

func pythonSDK(script string) func(*agent, int) timing {
	return func(a *agent, turns int) timing {
		return a.script(turns, filepath.Join(os.Getenv("LINTEL_TEST_TOOLS"), "codex-python", "bin", "python"), "-c", script)
	}
}
