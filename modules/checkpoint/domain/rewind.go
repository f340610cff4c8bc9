package domain

import (
	"maps"
	"slices"
)

// Rewind is the way back through a series of steps, from the disk as it is.
type Rewind struct {
	// Steps are sorted by path, so a folder precedes its content.
	Steps []Step
	// Kept were changed by someone else after the last step, and Partly between two steps. These go
	// back only as far as that change.
	Kept, Partly []string
}

// Back works out a Rewind. present gives false for a path whose state is unknown.
func Back(steps []Step, present func(path string) (State, bool)) Rewind {
	var r Rewind
	chains := byPath(steps)
	for _, path := range slices.Sorted(maps.Keys(chains)) {
		now, known := present(string(path))
		target, whole := now, known
		for _, step := range slices.Backward(chains[path]) {
			if whole = whole && (target == step.After || target == step.Before); whole {
				target = step.Before
			}
		}
		switch {
		case known && now == chains[path][0].Before && !whole:
			continue
		case target == now && !whole:
			r.Kept = append(r.Kept, string(path))
		case !whole:
			r.Partly = append(r.Partly, string(path))
		}
		if target != now {
			r.Steps = append(r.Steps, Step{path, now, target})
		}
	}
	return r
}

// Net gives one step for each path that ends otherwise than it began, sorted by path.
func Net(steps []Step) []Step {
	var net []Step
	chains := byPath(steps)
	for _, path := range slices.Sorted(maps.Keys(chains)) {
		if chain := chains[path]; chain[0].Before != chain[len(chain)-1].After {
			net = append(net, Step{path, chain[0].Before, chain[len(chain)-1].After})
		}
	}
	return net
}

func byPath(steps []Step) map[Path][]Step {
	chains := map[Path][]Step{}
	for _, step := range steps {
		chains[step.Path] = append(chains[step.Path], step)
	}
	return chains
}
