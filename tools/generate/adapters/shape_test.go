package adapters

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/lintel/lintel/tools/generate/domain"
)

const sample = `package sample

import (
	"encoding/json"
	"time"
)

type Colour string

const (
	Red  Colour = "red" // as blood
	Blue Colour = "blue"
)

type Page[T any] struct {
	Data []T 'json:"data"'
}

type Left struct{ Clash, Hidden, Lent int }
type Right struct{ Clash, Maybe int }

// Node is a sample.
type Node struct {
	Left
	*Right
	// Hidden hides.
	Hidden   bool
	Parent   *Node             'json:"parent"'
	Count    *int              'json:"count,omitempty"'
	Children Page[Node]        'json:"children,omitzero"'
	Colours  map[string]Colour 'json:"from"'
	Bytes    []byte            'json:"bytes"'
	Raw      json.RawMessage   'json:"raw"'
	At       time.Time         'json:"at"'
	Wait     time.Duration     'json:"wait-ns"'
	Big      int64             'json:"big,string"'
	Inner    struct{ X float64 }
	Skipped  func()            'json:"-"'
	private  int
}

type Bad struct{ Done chan int }
`

const sampleInTypeScript = `
/** red: as blood. */
export type Colour = "red" | "blue";

/** Node is a sample. */
export interface Node {
  Lent: number;
  Maybe?: number;
  /** Hidden hides. */
  Hidden: boolean;
  parent: Node | null;
  count?: number;
  children?: NodePage;
  from: Record<string, Colour>;
  bytes: string;
  raw: unknown;
  at: string;
  "wait-ns": number;
  big: string;
  Inner: NodeInner;
}

export interface NodeInner {
  X: number;
}

export interface NodePage {
  data: Array<Node>;
}
`

func TestShapesFollowEncodingJSON(t *testing.T) {
	root := t.TempDir()
	write(t, root, "go.mod", "module example.test/sample\n\ngo 1.24\n")
	write(t, root, "sample.go", strings.ReplaceAll(sample, "'", "`"))
	src, err := load(root, ".")
	if err != nil {
		t.Fatal(err)
	}
	s, scope := src.shaper(), src.find("sample").Types.Scope()
	s.of(scope.Lookup("Node").Type(), "")
	s.defs[domain.Methods] = &domain.Schema{}
	schema := &domain.Schema{Defs: s.defs}
	if _, err := json.Marshal(schema); err != nil || s.err != nil {
		t.Fatal(err, s.err)
	}
	if got := domain.TypeScriptTypes(schema); !strings.Contains(got, sampleInTypeScript) {
		t.Errorf("the types are:\n%s", got)
	}

	s.of(scope.Lookup("Bad").Type(), "")
	if s.err == nil || !strings.Contains(s.err.Error(), "BadDone has the type chan int") {
		t.Errorf("a channel gave %v", s.err)
	}
}
