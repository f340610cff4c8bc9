package domain

import (
	"fmt"
	"slices"
	"strings"
)

var _ = register(Rule{
	ID:       "layer-direction",
	Help:     "Within its module, a layer and its tests import only that layer, earlier layers and the contract.",
	Remedy:   "Lower layers stay testable without higher ones. Declare an interface in the lower layer and implement it in the higher. layers and layerOrder set the order.",
	onImport: checkLayerDirection,
})

func checkLayerDirection(_ *Policy, f *File, imported Mention, to *Place) []finding {
	from := f.Place
	if !from.Checked || from.Layer == "" || from.Module != to.Module {
		return nil
	}
	order := from.Module.LayerOrder
	if to.Layer == "" && !to.Public() {
		// Such a package may import any layer, so it would be a way round the order.
		return []finding{f.found(imported,
			fmt.Sprintf("layer %s imports %s, which is in no layer and is not a contract", from.Layer, to.Dir),
			fmt.Sprintf("move that package into layer %s or an earlier one", from.Layer))}
	}
	if slices.Index(order, to.Layer) <= slices.Index(order, from.Layer) {
		return nil
	}
	fix := fmt.Sprintf("declare what %s needs as an interface or function type in %[1]s and implement it in %s, or move this code to %[2]s", from.Layer, to.Layer)
	if f.Test() {
		fix = fmt.Sprintf("move this test to layer %s or a later one", to.Layer)
	}
	return []finding{f.found(imported,
		fmt.Sprintf("layer %s imports %s, of the later layer %s (the order is %s)", from.Layer, to.Dir, to.Layer, strings.Join(order, ", ")), fix)}
}
