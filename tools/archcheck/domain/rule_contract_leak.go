package domain

import (
	"fmt"
	"go/token"
	"go/types"
)

var contractLeak = register(Rule{
	ID: "contract-leak",
	Help: "What an entrypoint exports names no type from a package that is private to a module: " +
		"not in a signature, an exported field, an embedding, an alias, or the type of a variable.",
	Remedy:    "Callers come to depend on a type that they may not import. Move the type into the contract, or expose an interface. global.forbidContractLeaks turns the rule off.",
	onSurface: checkContractLeak,
})

// Leak is a private package's type in the exported declaration Name.
type Leak struct {
	Member
	Type string // as folder.Name
}

func checkContractLeak(p *Policy, s Surface) []finding {
	if !p.Global.ForbidContractLeaks {
		return nil
	}
	var findings []finding
	for _, leak := range s.Leaks {
		findings = append(findings, finding{
			file: leak.File, module: s.Module, at: Mention{Line: leak.Line, Source: leak.Source},
			identity: leak.File + "\x00" + leak.Name + "\x00" + leak.Type,
			message:  fmt.Sprintf("%s exposes %s, from a package that is not public", leak.Name, leak.Type),
			fix:      "declare the type in the contract and let the private package import it, or expose an interface in its place",
		})
	}
	return findings
}

func (r *round) leaks() []Leak {
	var leaks []Leak
	for _, dir := range r.folders() {
		pkg := r.check(localPrefix + dir)
		if pkg == nil || len(r.private) == 0 {
			continue
		}
		e := exposure{pkg: pkg, seen: map[*types.TypeName]bool{}, report: func(name string, at token.Pos, exposed *types.TypeName) {
			if dir, local := LocalFolder(exposed.Pkg().Path()); local && !r.tree.policy.Place(dir).Public() {
				leaks = append(leaks, Leak{r.member(name, at), dir + "." + exposed.Name()})
			}
		}}
		for _, name := range pkg.Scope().Names() {
			if object := pkg.Scope().Lookup(name); object.Exported() {
				e.walk(name, object.Pos(), object.Type())
			}
		}
	}
	return leaks
}

// exposure finds the types of other packages that one package's exports name.
type exposure struct {
	pkg    *types.Package
	seen   map[*types.TypeName]bool
	report func(name string, at token.Pos, exposed *types.TypeName)
}

// declared is a named type or an alias.
type declared interface {
	types.Type
	Obj() *types.TypeName
	TypeArgs() *types.TypeList
	TypeParams() *types.TypeParamList
}

func (e exposure) walk(name string, at token.Pos, t types.Type) {
	switch t := t.(type) {
	case declared:
		for argument := range t.TypeArgs().Types() {
			e.walk(name, at, argument)
		}
		if object := t.Obj(); object.Pkg() == e.pkg {
			e.enter(object)
		} else if object.Pkg() != nil {
			e.report(name, at, object)
		}
	case *types.Signature:
		e.constraints(name, at, t.TypeParams())
		for _, list := range []*types.Tuple{t.Params(), t.Results()} {
			for v := range list.Variables() {
				e.walk(name, at, v.Type())
			}
		}
	case *types.Struct:
		for field := range t.Fields() {
			if field.Exported() || field.Embedded() {
				e.walkMember(name, at, field)
			}
		}
	case *types.Interface:
		for method := range t.ExplicitMethods() {
			if method.Exported() {
				e.walkMember(name, at, method)
			}
		}
		for embedded := range t.EmbeddedTypes() {
			e.walk(name, at, embedded)
		}
	case *types.Union:
		for term := range t.Terms() {
			e.walk(name, at, term.Type())
		}
	case *types.Map:
		e.walk(name, at, t.Key())
		e.walk(name, at, t.Elem())
	case interface{ Elem() types.Type }:
		e.walk(name, at, t.Elem())
	}
}

func (e exposure) walkMember(owner string, at token.Pos, member types.Object) {
	if member.Pkg() == e.pkg {
		at = member.Pos()
	}
	e.walk(owner+"."+member.Name(), at, member.Type())
}

// enter walks one of the package's own types, exported or only exposed.
func (e exposure) enter(object *types.TypeName) {
	if e.seen[object] {
		return
	}
	e.seen[object] = true
	switch t := object.Type().(type) {
	case *types.Alias:
		e.walk(object.Name(), object.Pos(), t.Rhs())
	case *types.Named:
		e.constraints(object.Name(), object.Pos(), t.TypeParams())
		e.walk(object.Name(), object.Pos(), t.Underlying())
		for method := range t.Methods() {
			if method.Exported() {
				e.walkMember(object.Name(), object.Pos(), method)
			}
		}
	}
}

func (e exposure) constraints(name string, at token.Pos, parameters *types.TypeParamList) {
	for parameter := range parameters.TypeParams() {
		e.walk(name, at, parameter.Constraint())
	}
}
