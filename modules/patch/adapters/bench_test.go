package adapters_test

import (
	"fmt"
	"strings"
	"testing"

	patch "github.com/lintel/lintel/modules/patch/contract"
)

// workload is Go source and a patch of it, whose context has plain dashes where the source has dash.
func workload(lines, hunks int, dash string) (content, body string) {
	var source, edits strings.Builder
	source.WriteString("package p\n")
	for i := range lines / 5 {
		fmt.Fprintf(&source, "// f%d %s one of many\nfunc f%[1]d(x int) int {\n\treturn x + %[1]d\n}\n\n", i, dash)
		if i%(lines/5/hunks) == 0 {
			fmt.Fprintf(&edits, "@@\n // f%d - one of many\n func f%[1]d(x int) int {\n-\treturn x + %[1]d\n+\treturn x\n }\n", i)
		}
	}
	return source.String(), edits.String()
}

func BenchmarkPlanAndApply(b *testing.B) {
	for _, c := range []struct {
		name, dash   string
		lines, hunks int
	}{{"one hunk", "-", 200, 1}, {"200 hunks", "-", 200_000, 200}, {"level four", "—", 200_000, 200}} {
		content, body := workload(c.lines, c.hunks, c.dash)
		for _, name := range []string{"f.txt", "f.go"} {
			b.Run(c.name+"/"+name, func(b *testing.B) {
				site := patch.Site{Dir: tree{name: file(content, 0o644)}.write(b)}
				for b.Loop() {
					plan, err := engine.Plan(site, update(name, body))
					must(b, err)
					must(b, engine.Apply(plan))
					b.StopTimer()
					c := &plan.Changes[0]
					c.Before, c.After = c.After, c.Before
					must(b, engine.Apply(plan))
					b.StartTimer()
				}
			})
		}
	}
}

// BenchmarkRepetitive holds the inputs on which a naive search or diff is quadratic.
func BenchmarkRepetitive(b *testing.B) {
	for _, n := range []int{50_000, 200_000} {
		same := strings.Repeat("x\n", n)
		site := patch.Site{Dir: tree{"f": file(same, 0o644)}.write(b)}
		for name, body := range map[string]string{
			"long hunk":    strings.Repeat(" x\n", n/2) + "-y\n",
			"many hunks":   strings.Repeat("@@\n-x\n+y\n", n/2),
			"many anchors": strings.Repeat("@@ x\n-x\n+y\n", n/2),
		} {
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				for b.Loop() {
					if _, err := engine.Plan(site, update("f", body)); !isRefusal(err) {
						b.Fatal(err)
					}
				}
			})
		}
		plan := tree{"f": file(strings.Repeat("x\ny\nz\n", n/3), 0o644)}.planTo(tree{"f": file(strings.Repeat("z\ny\nx\n", n/3), 0o644)}, site.Dir)
		b.Run(fmt.Sprint("diff/", n), func(b *testing.B) {
			for b.Loop() {
				engine.Describe(plan)
			}
		})
	}
}
