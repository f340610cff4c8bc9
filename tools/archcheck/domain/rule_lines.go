package domain

import "fmt"

var maxFileLines = register(Rule{
	ID:     "max-file-lines",
	Help:   "A Go file has at most global.maxFileLines lines; a test, global.tests.maxFileLines if that is set. Generated files are exempt.",
	Remedy: "A long file has several jobs. Move one to a file of its own. A baselined file may shrink but not grow.",
	onFile: func(t *Tree, f *File) []finding {
		return overLength(f, "file", t.policy.fileCap(f), "move a part that has a job of its own to a new file, named after that job")
	},
})

var maxContractLines = register(Rule{
	ID:     "max-contract-lines",
	Help:   "A file of an entrypoint has at most global.maxContractLines lines. Tests and generated files are exempt.",
	Remedy: "Everyone who uses a module reads its contract. Move implementation out of it, or split it by subject.",
	onFile: func(t *Tree, f *File) []finding {
		return overLength(f, "contract file", t.policy.contractCap(f), "move implementation out of the contract, or split the file by subject")
	},
})

func (g Global) testCap() int {
	if g.Tests.MaxFileLines != nil {
		return *g.Tests.MaxFileLines
	}
	return g.MaxFileLines
}

func (p *Policy) fileCap(f *File) int {
	if f.Test() {
		return p.Global.testCap()
	}
	return p.Global.MaxFileLines
}

func (p *Policy) contractCap(f *File) int {
	if !f.Place.Contract || f.Test() {
		return NoCap
	}
	return p.Global.MaxContractLines
}

func overLength(f *File, kind string, limit int, fix string) []finding {
	if !f.Place.Checked || f.Generated || f.Lines <= limit {
		return nil
	}
	found := f.found(Mention{Line: limit + 1}, fmt.Sprintf("the %s has %d lines; the cap is %d", kind, f.Lines, limit), fix)
	found.size = f.Lines
	return []finding{found}
}
