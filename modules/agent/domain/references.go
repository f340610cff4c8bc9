package domain

import (
	"encoding/json"
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
)

// maxApplied bounds the subschemas that one value is checked against. The library follows a reference anew
// each time, so forty definitions that each name the next one twice would keep it busy for days.
const maxApplied = 100_000

// outlineOf refuses a schema that passes maxApplied anywhere, as a circle of references does.
func outlineOf(encoded protocol.JSON) (*outline, error) {
	var document any
	if err := json.Unmarshal(encoded, &document); err != nil {
		return nil, err
	}
	o := &outline{named: map[string][]*part{}}
	o.root = o.add(document, &url.URL{})
	o.name("", "", o.root)
	for _, p := range o.parts {
		if o.weigh(p) > maxApplied {
			return nil, fmt.Errorf("its references run in a circle, or apply more than %d subschemas to one value", maxApplied)
		}
	}
	return o, nil
}

// part is a JSON value in a schema. An array's members are named by their indexes.
type part struct {
	members map[string]*part
	text    string
	base    *url.URL
	weight  int
}

// outline finds parts by address. The library keeps to itself where a reference leads.
type outline struct {
	root  *part
	parts []*part
	// refers says that there is a reference, without which no subschema meets a value twice.
	refers bool
	named  map[string][]*part
}

// anywhere stands for the resource of a dynamic anchor, which is known only during a check.
const anywhere = "*"

func (o *outline) name(resource, anchor string, p *part) {
	o.named[resource+"#"+anchor] = append(o.named[resource+"#"+anchor], p)
}

func (o *outline) add(value any, base *url.URL) *part {
	p := &part{base: base}
	switch value := value.(type) {
	case string:
		p.text = value
	case []any:
		p.members = make(map[string]*part, len(value))
		for i, member := range value {
			p.members[strconv.Itoa(i)] = o.add(member, base)
		}
	case map[string]any:
		o.parts, p.members = append(o.parts, p), make(map[string]*part, len(value))
		if id, _ := value["$id"].(string); id != "" {
			var anchor string
			p.base, anchor = locate(base, id)
			o.name(p.base.String(), anchor, p)
		}
		if anchor, ok := value["$anchor"].(string); ok {
			o.name(p.base.String(), anchor, p)
		}
		if anchor, ok := value["$dynamicAnchor"].(string); ok {
			o.name(p.base.String(), anchor, p)
			o.name(anywhere, anchor, p)
		}
		for key, member := range value {
			p.members[key] = o.add(member, p.base)
		}
	}
	return p
}

func locate(base *url.URL, address string) (resource *url.URL, fragment string) {
	resource, err := base.Parse(address)
	if err != nil { // it is data, since the library has read every real address
		return base, address
	}
	fragment, resource.Fragment = resource.Fragment, ""
	return resource, fragment
}

// weigh counts a part and all that it applies to the same value, up to just past maxApplied.
func (o *outline) weigh(p *part) int {
	if p == nil {
		return 0
	}
	if p.weight > 0 {
		return p.weight
	}
	p.weight = maxApplied + 1 // for a reference that comes back here
	sum := 1
	for keyword, member := range p.members {
		for _, applied := range o.applies(keyword, member) {
			sum = min(sum+o.weigh(applied), maxApplied+1)
		}
	}
	p.weight = sum
	return sum
}

func (o *outline) applies(keyword string, member *part) (applied []*part) {
	switch keyword {
	case "not", "if", "then", "else":
		return []*part{member}
	case "allOf", "anyOf", "oneOf", "dependentSchemas", "dependencies":
		for _, each := range member.members {
			applied = append(applied, each)
		}
	case "$ref", "$dynamicRef":
		if member.text != "" {
			o.refers = true
			return o.follow(member, keyword == "$dynamicRef")
		}
	}
	return applied
}

// follow gives each part that a reference may mean.
func (o *outline) follow(reference *part, dynamic bool) (targets []*part) {
	resource, fragment := locate(reference.base, reference.text)
	if overriding := o.named[anywhere+"#"+fragment]; dynamic && overriding != nil {
		return overriding
	}
	pointer, isPointer := strings.CutPrefix(fragment, "/")
	if !isPointer {
		return o.named[resource.String()+"#"+fragment]
	}
	for _, p := range o.named[resource.String()+"#"] {
		for step := range strings.SplitSeq(pointer, "/") {
			p = p.at(strings.ReplaceAll(strings.ReplaceAll(step, "~1", "/"), "~0", "~"))
		}
		targets = append(targets, p)
	}
	return targets
}
