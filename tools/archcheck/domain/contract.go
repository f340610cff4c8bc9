package domain

import (
	"fmt"
	"maps"
	"path"
	"slices"
)

// Contract is the code of a module's entrypoints, without tests.
type Contract struct {
	Module *Module
	Files  []string // sorted

	tree    *Tree
	private []string // the keys of the private packages that it imports
	exact   bool
}

// Contracts returns the contracts that the type rules must measure because they hold one of the
// touched files. Unless exact is set, each is measured only as far as its verdict needs.
func (t *Tree) Contracts(touched []*File, exact bool) []Contract {
	wanted := map[*Module]*Contract{}
	for _, f := range touched {
		if m := f.Place.Module; f.Place.Contract && f.Place.Checked && !f.Test() && wanted[m] == nil {
			wanted[m] = &Contract{Module: m, tree: t, exact: exact}
		}
	}
	if len(wanted) == 0 {
		return nil
	}
	for _, f := range t.files {
		if c := wanted[f.Place.Module]; c != nil && f.Place.Contract && !f.Test() {
			c.Files = append(c.Files, f.Path)
			for _, to := range t.ownedImports(f) {
				if !to.Public() && !slices.Contains(c.private, localPrefix+to.Dir) {
					c.private = append(c.private, localPrefix+to.Dir)
				}
			}
		}
	}
	var contracts []Contract
	for _, m := range slices.SortedFunc(maps.Keys(wanted), byID) {
		c, g := wanted[m], t.policy.Global
		if len(c.Files) > 0 && (exact || g.MaxPublicMethods != NoCap || g.ForbidContractLeaks && len(c.private) > 0) {
			slices.Sort(c.Files)
			slices.Sort(c.private)
			contracts = append(contracts, *c)
		}
	}
	return contracts
}

// Setting is all that the contract's surface depends on, besides the content of files.
func (c Contract) Setting() string {
	var goMods []string
	for dir, mod := range c.tree.goMods {
		goMods = append(goMods, dir+" "+mod.Path)
	}
	slices.Sort(goMods)
	return fmt.Sprintf("%q %q %q", c.Files, c.private, goMods)
}

func (c Contract) folders() []string {
	var dirs []string
	for _, name := range c.Files {
		dirs = append(dirs, path.Dir(name))
	}
	slices.Sort(dirs)
	return slices.Compact(dirs)
}

// Decided reports whether s keeps to the cap, or breaks it by a known amount, whatever the unread packages hold.
func (c Contract) Decided(s Surface) bool {
	limit := c.tree.policy.Global.MaxPublicMethods
	return limit == NoCap || !s.Open && (s.Doubts == 0 || len(s.Members)+s.Doubts <= limit)
}

// Settled reports whether there is no need to read more packages.
func (c Contract) Settled(s Surface) bool {
	if c.exact && c.tree.policy.Global.MaxPublicMethods != NoCap {
		return !s.Open && s.Doubts == 0
	}
	return c.Decided(s)
}

// Quoted adds the source lines that the rules will show.
func (c Contract) Quoted(s Surface, read func(name string) []byte) Surface {
	s.Members, s.Leaks = slices.Clone(s.Members), slices.Clone(s.Leaks)
	if limit := c.tree.policy.Global.MaxPublicMethods; len(s.Members) > limit {
		s.Members[limit].Source = lineOf(read(s.Members[limit].File), s.Members[limit].Line)
	}
	for i, leak := range s.Leaks {
		s.Leaks[i].Source = lineOf(read(leak.File), leak.Line)
	}
	return s
}
