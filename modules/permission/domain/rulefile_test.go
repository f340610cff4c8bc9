package domain_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/lintel/lintel/modules/permission/domain"
)

// Each would load without the limit, though only at a few hundred megabytes.
func TestAFileCannotFillTheMemory(t *testing.T) {
	const big = `s = "a" * 20000; `
	for _, text := range []string{
		`"a" * 200000000`,
		`10000000 * [1]`,
		"s = 'a'\nfor i in range(28): s += s",
		"s = 'a'\nfor i in range(28): s = s + s",
		"s = ['a']\nfor i in range(24): s.extend(s[:])",
		"s = {1: 'a'}\ns[1] *= 200000000",
		"s = ['a' * 100]\nfor i in range(21): s = [s, s]\nstr(s)",
		"s = 'a' * 1000000\n[s[::-1] for i in range(200)]",
		"n = 3\nfor i in range(22): n *= n",
		`list(range(10000000))`,
		`(lambda *a: a)(*range(10000000))`,
		big + `s.replace("a", s)`,
		big + `getattr(s, "join")(s.elems())`,
		big + `("{0}" * 10000).format(s)`,
		big + `("%(k)s" * 10000) % {"k": s}`,
		big + `prefix_rule([s.split("a") + ["b"]] * 500)`,
	} {
		_, err := load(text)
		if err == nil || !strings.HasPrefix(err.Error(), "f.rules:") || !strings.Contains(err.Error(), "more than 128 MiB") {
			t.Errorf("%s: got %v", text, err)
		}
	}
}

func TestAFileComputesAsStarlarkDoes(t *testing.T) {
	rules, err := load(`
def forbid(tool, *verbs, **more):
    prefix_rule([tool, list(verbs)], "forbidden", **more)
names = []
same = names
for i in range(2000):
    names += ["tool%d" % (i * 2 - -1)]
counts = {"a": 1}
counts["a"] <<= 2
for name in same:
    if name not in ("tool1", "tool3") and len(names) > 1:
        forbid(name, justification="{} has {}".format(name.upper(), counts["a"]) + "!" * 2, *"x y".split(" ")[::-1])
`)
	if err != nil {
		t.Fatal(err)
	}
	if rule, _ := rules.Restrict(domain.Parse("tool3999 y")); rule.Justification != "TOOL3999 has 4!!" || rule.Source != "f.rules:3" {
		t.Errorf("got %+v", rule)
	}
}

func BenchmarkLoad(b *testing.B) {
	var text strings.Builder
	for i := range 2000 {
		fmt.Fprintf(&text, `prefix_rule(pattern=["tool%d", ["run", "test"]], decision="allow", match=["tool%[1]d run"])`+"\n", i)
	}
	b.ReportAllocs()
	for b.Loop() {
		if _, err := load(text.String()); err != nil {
			b.Fatal(err)
		}
	}
}
