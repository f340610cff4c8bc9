package domain

import (
	"maps"
	"math/big"
	"slices"
	"strings"
)

const (
	// maxSplits keeps an inferred policy short enough to read.
	maxSplits = 8
	// leastGain is how many dependencies a further module must take out of circles to earn its place.
	leastGain = 3
)

// untangle adds roots where a subfolder ties its module into circles, as a main package does beside the
// library that it runs. Go's packages have no circles, so such a circle comes from the grouping alone.
func (t *Tree) untangle(roots []*folder) []*folder {
	g := t.packageGraph()
	for i, root := range roots {
		g.owners = g.split(root.dir, i, roots)
	}
	for range maxSplits {
		var best *folder
		now := g.tangled(g.owners, len(roots))
		least := now - leastGain + 1
		for _, candidate := range subfolders(roots) {
			if least <= 0 {
				break
			}
			if n := g.tangled(g.split(candidate.dir, len(roots), roots), len(roots)+1); n < least {
				best, least = candidate, n
			}
		}
		if best == nil {
			break
		}
		g.owners = g.split(best.dir, len(roots), roots)
		roots = append(roots, best)
	}
	slices.SortStableFunc(roots, func(a, b *folder) int { return slices.Compare(segments(a.dir), segments(b.dir)) })
	return roots
}

func segments(dir string) []string {
	if dir == "." {
		return nil
	}
	return strings.Split(dir, "/")
}

// subfolders lists what could be split off. A module with layers or a contract was meant as one.
func subfolders(roots []*folder) (found []*folder) {
	for _, root := range roots {
		if len(root.layers()) > 0 || root.children["contract"] != nil {
			continue
		}
		for _, name := range slices.Sorted(maps.Keys(root.children)) {
			if child := root.children[name]; !slices.Contains(roots, child) {
				found = append(found, child)
			}
		}
	}
	return found
}

// packageGraph is the imports between the folders of a repository, without those of tests.
type packageGraph struct {
	dirs   []string
	edges  [][2]int // indexes into dirs
	owners []int    // for each of dirs, an index into the roots, or -1
}

func (t *Tree) packageGraph() packageGraph {
	var g packageGraph
	index, edges := map[string]int{}, map[[2]int]bool{}
	for _, f := range t.files {
		if _, known := index[f.Place.Dir]; !known {
			index[f.Place.Dir] = len(g.dirs)
			g.dirs, g.owners = append(g.dirs, f.Place.Dir), append(g.owners, -1)
		}
	}
	for _, f := range t.files {
		if f.Test() {
			continue
		}
		from := t.goMods.Of(f.Place.Dir)
		for _, imported := range f.Imports {
			dir, local := t.goMods.resolve(from, imported.Name)
			if to, known := index[dir]; local && known {
				edges[[2]int{index[f.Place.Dir], to}] = true
			}
		}
	}
	g.edges = slices.Collect(maps.Keys(edges))
	return g
}

// split gives the owners as they would be with root as module number id. The longest root wins.
func (g packageGraph) split(root string, id int, roots []*folder) []int {
	owners := slices.Clone(g.owners)
	for i, dir := range g.dirs {
		if _, inside := within(dir, root); inside && (owners[i] < 0 || len(segments(roots[owners[i]].dir)) < len(segments(root))) {
			owners[i] = id
		}
	}
	return owners
}

// tangled counts the dependencies between modules that lie on a circle.
func (g packageGraph) tangled(owners []int, modules int) (count int) {
	direct, reach := make([]big.Int, modules), make([]big.Int, modules)
	for _, e := range g.edges {
		if from, to := owners[e[0]], owners[e[1]]; from != to {
			direct[from].SetBit(&direct[from], to, 1)
		}
	}
	for m := range reach {
		reach[m].Set(&direct[m])
	}
	for via := range reach {
		for m := range reach {
			if reach[m].Bit(via) == 1 {
				reach[m].Or(&reach[m], &reach[via])
			}
		}
	}
	for from := range direct {
		for to := range reach {
			count += int(direct[from].Bit(to) & reach[to].Bit(from))
		}
	}
	return count
}
