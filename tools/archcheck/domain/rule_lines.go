package domain

import "fmt"

var maxFileLines = Rule{
	ID:   "max-file-lines",
	Help: "A Go file, test or not, has at most global.maxFileLines lines. Generated files are exempt.",
	onFile: func(p *Policy, f *File) []finding {
		return overLength(f, "file", p.Global.MaxFileLines, "move a part that has a job of its own to a new file, named after that job")
	},
}

var maxContractLines = Rule{
	ID:   "max-contract-lines",
	Help: "A file of an entrypoint has at most global.maxContractLines lines. Tests and generated files are exempt.",
	onFile: func(p *Policy, f *File) []finding {
		if !f.Place.Contract || f.Test() {
			return nil
		}
		return overLength(f, "contract file", p.Global.MaxContractLines, "move implementation out of the contract, or split the file by subject")
	},
}

func overLength(f *File, kind string, limit int, fix string) []finding {
	if !f.Place.Checked || f.Generated || f.Lines <= limit {
		return nil
	}
	found := f.found(Mention{Line: limit + 1}, fmt.Sprintf("the %s has %d lines; the cap is %d", kind, f.Lines, limit), fix)
	found.size = f.Lines
	return []finding{found}
}
