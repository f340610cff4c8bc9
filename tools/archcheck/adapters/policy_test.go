package adapters_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/tools/archcheck/adapters"
	archcheck "github.com/lintel/lintel/tools/archcheck/contract"
)

const goodPolicy = `version: 1
modules:
  - id: orders
    roots: [orders]
    managed: true
    requires: [billing]
    publicEntrypoints: [orders/contract]
    layers: {domain: domain, app: app}
    layerOrder: [domain, app]
  - id: billing
    roots: [billing]
global:
  maxFileLines: 400
`

func TestBadPolicyNamesPlaceAndFix(t *testing.T) {
	root, _ := open(t, fixture(t, "testdata/gate.txtar"))
	for _, c := range []struct{ old, with, place, fix string }{
		{"requires:", "require:", ":6:", `did you mean "requires"?`},
		{"maxFileLines", "max_file_lines", ":13:", `did you mean "maxFileLines"?`},
		{"  maxFileLines", "maxFileLines", ":13:", "belongs under global"},
		{"400", "many", ":13:", "a whole number"},
		{"400", "0", ":13:", "leave the key out"},
		{"400", "400\n  maxFileLines: 900", ":14:", "already defined"},
		{"400", "400\n  domainIO: {layers: [domian]}", ":14:", `did you mean "domain"?`},
		{"400", "400\n  exclude: ['a[']", ":14:", "brackets"},
		{"global:", "---\nglobal:", ":13:", "second YAML document"},
		{"global:", "<<<<<<< HEAD\nglobal:", ":12:", "merge conflict"},
		{"managed: true", "managed: maybe", ":5:", "true or false"},
		{"requires: [billing]", "requires: billing", ":6:", "[a, b]"},
		{"requires: [billing]", "requires: [biling]", ":6:", `did you mean "billing"?`},
		{"roots: [billing]", "roots: [biling]", ":11:", `did you mean "billing"?`},
		{"roots: [billing]", "roots: [../billing]", ":11:", "not inside the repository"},
		{"roots: [billing]", "roots: [./orders/]", ":11:", "already belongs"},
		{"id: billing", "id: orders", ":10:", "declared twice"},
		{"[orders/contract]", "[contract]", ":7:", "such as orders/contract"},
		{"[orders/contract]", "[orders/contracts]", ":7:", `did you mean "orders/contract"?`},
		{"[domain, app]", "[domain, ap]", ":9:", `lacks the layer "app"`},
		{"version: 1", "version: 2", ":1:", "version: 1"},
		{"roots: [billing]", "roots: [billing/*]", ":11:", "one * in the id"},
		{"roots: [billing]", "roots: [bil\tling]", ":11:", `"bil\tling"`},
		{"global:", "---\n---\nglobal:", ":14:", "second YAML document"},
		{"    managed: true", "    layerThirdParty: {domian: []}", ":5:", `did you mean "domain"?`},
		{"400", "400\n  tests: {maxFileLines: 0}", ":14:", "above 0"},
		{"400", "400\nexceptions: [{rule: cycles}]", ":14:", `did you mean "cycle"?`},
		{"400", "400\nexceptions: [{rule: cycle, paths: [a], expires: 2999-01-01}]", ":14:", "no reason"},
		{"400", "400\nexceptions: [{rule: cycle, paths: [a], reason: r, expires: soon}]", ":14:", "YYYY-MM-DD"},
		{goodPolicy, "", ":1:", "version: 1"},
	} {
		clean := strings.Replace(goodPolicy, c.old, c.with, 1)
		for _, text := range []string{clean, "\uFEFF" + strings.ReplaceAll(clean, "\n", "\r\n")} {
			checker, err := adapters.Open(root, archcheck.Rules{Policy: []byte(text)})
			if err == nil {
				var report archcheck.Report
				report, err = checker.Check(t.Context())
				err = errors.Join(err, report.Misfit)
			}
			var refusal *protocol.Error
			if !errors.As(err, &refusal) || refusal.Code != protocol.CodeInvalid ||
				!strings.HasPrefix(refusal.Message, archcheck.PolicyFile+c.place) || !strings.Contains(refusal.Message, c.fix) {
				t.Errorf("%q: got %v; want line %s and %q", c.with, err, c.place, c.fix)
			}
		}
	}
}

func TestLoosened(t *testing.T) {
	const baseline = `{"version":1,"violations":[{"fingerprint":"a","rule":"max-file-lines","file":"x.go","size":900}]}`
	policy := strings.Replace(goodPolicy, "managed: true", "managed: true\n    thirdParty: [y.com/db]", 1)
	checker, err := adapters.Open(t.TempDir(), archcheck.Rules{Policy: []byte(policy), Baseline: []byte(baseline)})
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ old, with, want string }{
		{"400", "300 # tighter", ""},
		{"requires: [billing]", "owner: me", ""},
		{"900", "899", ""},
		{"version: 1", "%YAML 1.2\n---\nversion: 1", ""},
		{"400", "400\n  forbidCycles:\n  forbidDeepImports:\n  domainIO:", ""},
		{"400", "401", "maxFileLines rises from 400 to 401"},
		{"  maxFileLines: 400", "", "maxFileLines is no longer capped (was 400)"},
		{"400", "400\n  forbidCycles: false", "forbidCycles is turned off"},
		{"400", "400\n  forbidDeepImports: false", "forbidDeepImports is turned off"},
		{"400", "400\n  managedOnly: true", "managedOnly is turned on"},
		{"400", "400\n  exclude: [orders/app]", "exclude gains orders/app"},
		{"400", "400\n  domainIO: {layers: []}", "domainIO no longer covers layer domain"},
		{"400", "400\n  tests: {maxFileLines: 800}", "tests.maxFileLines rises from 400 to 800"},
		{"400", "400\n  tests: {compositionRoot: true}", "tests may now import anything"},
		{"400", "400\n  forbidContractLeaks: false", "forbidContractLeaks is turned off"},
		{"400", "400\n  domainIO: {allow: [os]}", "domainIO allows os"},
		{"400", "400\nexceptions: [{rule: cycle, paths: [a], reason: r, expires: 2999-01-01}]", "a is excepted from cycle until 2999-01-01"},
		{"[y.com/db]", "[]", ""},
		{"[y.com/db]", "[y.com]", "module orders may now import y.com"},
		{"thirdParty: [y.com/db]", "owner: me", "module orders may now import any third party"},
		{"[y.com/db]", "[y.com/db]\n    layerThirdParty: {app: [z.com]}", "layer app of module orders may now import z.com"},
		{"managed: true", "managed: false", "module orders is no longer managed"},
		{"[billing]\nglobal", "[billing]\n    compositionRoot: true\nglobal", "module billing becomes a composition root"},
		{"[billing]\nglobal", "[billing]\n    requires: [orders]\nglobal", "module billing may now import orders"},
		{"[billing]\nglobal", "[billing, orders/app]\nglobal", "module billing gains the root orders/app"},
		{"global:", "  - {id: free, roots: [orders/app]}\nglobal:", "module free is added"},
		{"[orders/contract]", "[]", "module orders becomes wholly public"},
		{"[orders/contract]", "[orders/contract, orders/app]", "module orders makes orders/app public"},
		{"[domain, app]", "[app, domain]", "module orders changes its layerOrder"},
		{"domain: domain", "domain: nowhere", "module orders changes its layers"},
		{"900", "901", "the baseline raises the ceiling of max-file-lines in x.go from 900 to 901"},
		{`"a"`, `"b"`, "the baseline accepts max-file-lines in x.go"},
	} {
		got, err := checker.Loosened(archcheck.Rules{
			Policy:   []byte(strings.Replace(policy, c.old, c.with, 1)),
			Baseline: []byte(strings.Replace(baseline, c.old, c.with, 1)),
		})
		if want := slices.Collect(strings.Lines(c.want)); err != nil || !slices.Equal(got, want) {
			t.Errorf("%q: got %q, %v; want %q", c.with, got, err, want)
		}
	}
}
