package domain

var _ = register(Rule{
	ID:     "parse-error",
	Help:   "The package clause and imports of every file parse, since any file could hide a forbidden import. No baseline covers this.",
	Remedy: "Mend the syntax. A file that is meant to be broken belongs under testdata or in global.exclude.",
	Firm:   true,
	onFile: checkParseError,
})

func checkParseError(_ *Tree, f *File) []finding {
	if f.Broken == nil {
		return nil
	}
	found := f.found(*f.Broken, "the imports do not parse: "+f.Broken.Name, "mend the syntax, so that the file's imports can be checked")
	found.identity = f.Path
	return []finding{found}
}
