//go:build bench

package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lintel/lintel/test/programs"
	scripted "github.com/lintel/lintel/tools/scripted/contract"
)

const surveyScript = `const paths = (await tools.glob({pattern: "survey/*.go"})).trim().split("\n");
const sources = await Promise.all(paths.map((path) => tools.read_file({path})));
paths.forEach((path, i) => text(path + ": " + (sources[i].match(/^func /gm) ?? []).length));`

// BenchmarkCodeModeSurvey counts the functions in each of 50 of Lintel's own source files. The peer is Lintel
// with plain calls at their cheapest: one listing, then all 50 reads in one reply. Tokens are those of all
// requests together, the system prompt and the tools included, at four bytes each.
func BenchmarkCodeModeSurvey(b *testing.B) {
	lintel, _ := agents(b)
	sources, err := filepath.Glob(filepath.Join(programs.Root(b), "modules", "*", "app", "*.go"))
	must(b, err)
	must(b, os.Mkdir(filepath.Join(lintel.work, "survey"), 0o755))
	var reads scripted.Reply
	var counts, texts []string
	for i, source := range sources[:50] {
		text, err := os.ReadFile(source)
		must(b, err)
		path := fmt.Sprintf("survey/%02d_%s", i, filepath.Base(source))
		must(b, os.WriteFile(filepath.Join(lintel.work, path), text, 0o644))
		reads.Calls = append(reads.Calls, calling("read_file", "path", path).Calls...)
		counts, texts = append(counts, fmt.Sprintf("%s: %d\n", path, strings.Count(string(text), "\nfunc "))), append(texts, string(text))
	}

	tokens := func(wanted []string, replies ...scripted.Reply) (total float64) {
		model := lintel.serve(scripted.Script{Replies: append(replies, scripted.Reply{Text: "Done."})})
		wall(b, lintel.command("exec", "-m", "bench/gpt-6-sol", "How many functions has each file in survey?"))
		requests := model.Requests()
		told := strings.Join(requests[len(requests)-1].New, "\n") + "\n"
		for _, want := range wanted {
			if !strings.Contains(told, want) {
				b.Fatalf("the model was not told %.200q, but %.2000q", want, told)
			}
		}
		for _, request := range requests {
			total += float64(request.Tokens)
		}
		return total
	}
	report(b, "tokens", tokens(counts, calling("exec", "input", surveyScript)), tokens(texts, calling("glob", "pattern", "survey/*.go"), reads))
}
