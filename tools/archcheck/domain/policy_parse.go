package domain

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/lintel/lintel/contracts/protocol"
	yamldoc "github.com/lintel/lintel/modules/yamldoc/contract"
	archcheck "github.com/lintel/lintel/tools/archcheck/contract"
)

// ParsePolicy reads and validates a policy file. Every error has protocol.CodeInvalid.
func ParsePolicy(data []byte) (*Policy, error) {
	text := plainText(data)
	if line := mergeMarker(text); line > 0 {
		return nil, invalid(archcheck.PolicyFile, line, "a merge conflict is not resolved; keep the lines that you want and delete the markers")
	}
	if bytes.IndexByte(text, 0) >= 0 || !utf8.Valid(text) {
		return nil, invalid(archcheck.PolicyFile, 1, "this is not text; save the file as UTF-8")
	}
	body, err := yamldoc.Parse(string(text))
	if err != nil {
		return nil, yamlFault(err, text)
	}
	p := &Policy{Global: defaults(), syntax: body}
	ast.Walk(mergesFirst{}, body)
	// The parser has refused keys that are written twice; what is left is a key that overrides a merged one.
	if err := yamldoc.Decode(body, p, yaml.Strict(), yaml.AllowDuplicateMapKey()); err != nil {
		return nil, yamlFault(err, text)
	}
	if err := p.validate(); err != nil {
		return nil, err
	}
	return p, nil
}

// mergesFirst reorders mappings for the YAML library, in which the last value of a key wins. In YAML
// a mapping's own keys win over merged ones, and earlier merges over later ones.
type mergesFirst struct{}

func (v mergesFirst) Visit(node ast.Node) ast.Visitor {
	if mapping, ok := node.(*ast.MappingNode); ok {
		if i := slices.IndexFunc(mapping.Values, func(pair *ast.MappingValueNode) bool { return pair.Key.IsMergeKey() }); i >= 0 {
			merge := mapping.Values[i]
			mapping.Values = slices.Insert(slices.Delete(mapping.Values, i, i+1), 0, merge)
			if list, ok := merge.Value.(*ast.SequenceNode); ok {
				slices.Reverse(list.Values)
			}
		}
	}
	return v
}

// plainText drops what editors add: the YAML library misreads a BOM and miscounts lines after CRLF.
func plainText(data []byte) []byte {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data) // these decoders never fail
	return bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
}

// mergeMarker returns the line of the first conflict marker, or 0.
func mergeMarker(text []byte) int {
	number := 0
	for line := range bytes.Lines(text) {
		number++
		for _, marker := range []string{"<<<<<<<", "=======", ">>>>>>>"} {
			if bytes.HasPrefix(line, []byte(marker)) {
				return number
			}
		}
	}
	return 0
}

func invalid(file string, line int, format string, args ...any) error {
	return refusal(fmt.Sprintf("%s:%d: ", file, line) + fmt.Sprintf(format, args...))
}

func refusal(message string) error {
	return &protocol.Error{Code: protocol.CodeInvalid, Message: message}
}

func yamlFault(err error, text []byte) error {
	if own, ok := errors.AsType[*yamldoc.Fault](err); ok {
		return invalid(archcheck.PolicyFile, own.Line, "%s", own.Reason)
	}
	var fault yaml.Error
	if !errors.As(err, &fault) || fault.GetToken() == nil {
		return invalid(archcheck.PolicyFile, 1, "%s", yaml.FormatError(err, false, false))
	}
	line, value := fault.GetToken().Position.Line, fault.GetToken().Value
	var unknown *yaml.UnknownFieldError
	var mistyped *yaml.TypeError
	var misshapen *yaml.UnexpectedNodeTypeError
	switch {
	case errors.As(err, &unknown):
		return invalid(archcheck.PolicyFile, line, "unknown key %q; %s", value, keyAdvice(value))
	case errors.As(err, &mistyped):
		want := "a single word"
		switch mistyped.DstType.Kind() {
		case reflect.Int:
			want = "a whole number"
		case reflect.Bool:
			want = "true or false"
		}
		return invalid(archcheck.PolicyFile, line, "%q does not fit here; write %s", value, want)
	case errors.As(err, &misshapen):
		return invalid(archcheck.PolicyFile, line, "%s; write a sequence as [a, b] and a mapping as {key: value}", fault.GetMessage())
	}
	return invalid(archcheck.PolicyFile, line, "%s%s", fault.GetMessage(),
		cmp.Or(yamldoc.Hint(string(text), line), "; check the indentation, brackets and quotes here"))
}

// keyAdvice names the key that was probably meant, or where a rightly spelled one belongs.
func keyAdvice(key string) string {
	var keys []string
	for _, section := range []struct {
		where string
		of    reflect.Type
	}{
		{"at the top level", reflect.TypeFor[Policy]()},
		{"in an entry of modules", reflect.TypeFor[Module]()},
		{"under global", reflect.TypeFor[Global]()},
		{"under global.domainIO", reflect.TypeFor[DomainIO]()},
		{"under global.tests", reflect.TypeFor[Tests]()},
		{"in an entry of exceptions", reflect.TypeFor[Exception]()},
	} {
		for field := range section.of.Fields() {
			switch name := field.Tag.Get("yaml"); name {
			case "":
			case key:
				return "it belongs " + section.where
			default:
				keys = append(keys, name)
			}
		}
	}
	return suggest(key, keys, "the keys are "+strings.Join(slices.Compact(slices.Sorted(slices.Values(keys))), ", "))
}

func (p *Policy) fault(at, format string, args ...any) error {
	return invalid(archcheck.PolicyFile, p.line(at), format, args...)
}

// found starts a finding in the policy itself.
func (p *Policy) found(at, identity, message, fix string) finding {
	return finding{file: archcheck.PolicyFile, at: Mention{Line: p.line(at)}, identity: identity, message: message, fix: fix}
}

// line finds a YAML path such as modules[1].roots[0], or its nearest written ancestor.
func (p *Policy) line(at string) int {
	for at = "$." + at; p.syntax != nil && at != "$"; at = at[:strings.LastIndexAny(at, ".[")] {
		query, err := yaml.PathString(at)
		if err != nil {
			continue
		}
		if node, err := query.FilterNode(p.syntax); err == nil && node != nil {
			return node.GetToken().Position.Line
		}
	}
	return 1
}

// suggest proposes the candidate that word looks like a slip for, or else gives the other advice.
func suggest(word string, candidates []string, otherwise string) string {
	best, least := "", max(2, len(word)/4)+1
	for _, candidate := range slices.Sorted(slices.Values(candidates)) {
		if d := levenshtein.ComputeDistance(strings.ToLower(word), strings.ToLower(candidate)); d < least {
			best, least = candidate, d
		}
	}
	if best == "" {
		return otherwise
	}
	return fmt.Sprintf("did you mean %q?", best)
}
