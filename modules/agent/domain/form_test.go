package domain_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/modules/agent/domain"
)

// chain has definitions that each name the next one twice. In the three formats, %[1]d is a definition's number.
func chain(length int, reference, naming, applying string) protocol.JSON {
	var definitions []string
	for i := range length {
		next := fmt.Sprintf(reference, i+1)
		definitions = append(definitions, fmt.Sprintf(`"d%[1]d":{`+naming, i)+fmt.Sprintf(applying, next)+"}")
	}
	definitions = append(definitions, fmt.Sprintf(`"d%[1]d":{`+naming+`"type":"string"}`, length))
	return fmt.Appendf(nil, `{"properties":{"a":%s},"$defs":{%s}}`, fmt.Sprintf(reference, 0), strings.Join(definitions, ","))
}

func TestReferencesThatMultiplyAreRefused(t *testing.T) {
	const both = `"allOf":[%[1]s,%[1]s]`
	for _, c := range []struct{ reference, naming, applying string }{
		{`{"$ref":"#/$defs/d%d"}`, ``, both},
		{`{"$ref":"#/%%24defs/d%d"}`, ``, `"anyOf":[%[1]s,%[1]s]`},
		{`{"$ref":"#/$defs/d%d"}`, ``, `"if":%[1]s,"then":%[1]s,"else":false`},
		{`{"$ref":"#n%d"}`, `"$anchor":"n%[1]d",`, both},
		{`{"$dynamicRef":"#n%d"}`, `"$dynamicAnchor":"n%[1]d",`, both},
		{`{"$ref":"https://schema.invalid/%d"}`, `"$id":"https://schema.invalid/%[1]d",`, both},
	} {
		_, err := domain.CompileForm(chain(80, c.reference, c.naming, c.applying))
		if !errors.Is(err, protocol.CodeInvalid) || !strings.Contains(err.Error(), "more than 100000 subschemas") {
			t.Errorf("%v: got %v", c, err)
		}
		form, err := domain.CompileForm(chain(8, c.reference, c.naming, c.applying))
		if err != nil {
			t.Fatalf("%v: %v", c, err)
		}
		if fit, misfit := form(`{"a":"x"}`), form(`{"a":1}`); fit != nil || misfit == nil || len(misfit.Error()) > 4000 {
			t.Errorf("%v: got %v and %.200v", c, fit, misfit)
		}
	}
}

func TestOnlyACircleOnOneValueIsRefused(t *testing.T) {
	if _, err := domain.CompileForm(protocol.JSON(`{"anyOf":[{"$ref":"#"}]}`)); err == nil || !strings.Contains(err.Error(), "circle") {
		t.Errorf("got %v", err)
	}
	for _, tree := range []string{
		`{"type":"object","properties":{"not":{"$ref":"#"},"$ref":{"type":"string"}}}`,
		`{"$id":"https://schema.invalid/a","$ref":"b","$defs":{"b":{"$id":"b","additionalProperties":{"$ref":"a"}}}}`,
	} {
		if form, err := domain.CompileForm(protocol.JSON(tree)); err != nil || form(`{"not":{"not":{}}}`) != nil {
			t.Errorf("%s: %v", tree, err)
		}
	}
}

func TestASchemaOfAnyDraftCanBeFitted(t *testing.T) {
	for _, draft := range []string{"draft-04/schema#", "draft-07/schema", "draft/2019-09/schema", "draft/2020-12/schema#", "schema#"} {
		form, err := domain.CompileForm(fmt.Appendf(nil, `{"$schema":"http://json-schema.org/%s","type":"string"}`, draft))
		if err != nil || form(`"a"`) != nil || form(`1`) == nil {
			t.Errorf("%s: %v", draft, err)
		}
	}
}

// expressions is a schema of a number, or of one of four operations on another expression. %[1]d numbers them.
func expressions(t *testing.T, keyword, operation string) domain.Form {
	alternatives := `{"type":"number"}`
	for i := range 4 {
		alternatives += "," + fmt.Sprintf(operation, i)
	}
	form, err := domain.CompileForm(fmt.Appendf(nil, `{%q:[%s]}`, keyword, alternatives))
	if err != nil {
		t.Fatal(err)
	}
	return form
}

func nested(levels int, innermost string) string {
	return strings.Repeat(`{"op":"o2","k2":0,"of":`, levels) + innermost + strings.Repeat("}", levels)
}

func TestAlternativesThatATagTellsApartCanNest(t *testing.T) {
	for _, operation := range []string{
		`{"type":"object","properties":{"of":{"$ref":"#"},"op":{"const":"o%d"}}}`,
		`{"type":"object","properties":{"of":{"$ref":"#"},"op":{"enum":["o%d"]}}}`,
		`{"type":"object","properties":{"of":{"$ref":"#"}},"required":["k%d"]}`,
	} {
		for _, keyword := range []string{"anyOf", "oneOf"} {
			form := expressions(t, keyword, operation)
			if fit, misfit := form(nested(60, "1")), form(nested(60, "true")); fit != nil || misfit == nil || strings.Contains(misfit.Error(), "too deeply") {
				t.Errorf("%s of %s: got %.200v and %.200v", keyword, operation, fit, misfit)
			}
		}
	}
}

func TestAnAnswerThatWouldTakeLongToCheckIsRefused(t *testing.T) {
	for _, operation := range []string{
		`{"title":"%d","type":"object","properties":{"of":{"$ref":"#"}}}`,
		`{"title":"%d","type":"object","patternProperties":{"^of":{"$ref":"#"}}}`,
		`{"title":"%d","additionalProperties":{"$ref":"#"}}`,
	} {
		form := expressions(t, "anyOf", operation)
		if fit, long := form(nested(3, "1")), form(nested(60, "1")); fit != nil || long == nil || !strings.Contains(long.Error(), "too deeply to check") {
			t.Errorf("%s: got %.200v and %.200v", operation, fit, long)
		}
	}
	lists := expressions(t, "anyOf", `{"title":"%d","items":{"$ref":"#"}}`)
	if err := lists(strings.Repeat("[", 60) + strings.Repeat("]", 60)); err == nil || !strings.Contains(err.Error(), "too deeply to check") {
		t.Errorf("got %.200v", err)
	}
}
