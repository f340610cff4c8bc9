package domain

import "fmt"

var contractLeak = Rule{
	ID: "contract-leak",
	Help: "What an entrypoint exports names no type from a package that is private to a module: " +
		"not in a signature, an exported field, an embedding, an alias, or the type of a variable.",
	onSurface: checkContractLeak,
}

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
