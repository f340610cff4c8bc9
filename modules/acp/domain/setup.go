package domain

import (
	"slices"

	wire "github.com/coder/acp-go-sdk"

	"github.com/lintel/lintel/contracts/protocol"
)

// Modes lists the modes, and names the one in force.
func Modes(current protocol.Mode) *wire.SessionModeState {
	mode := func(id protocol.Mode, name, description string) wire.SessionMode {
		return wire.SessionMode{Id: wire.SessionModeId(id), Name: name, Description: &description}
	}
	return &wire.SessionModeState{CurrentModeId: wire.SessionModeId(current), AvailableModes: []wire.SessionMode{
		mode(protocol.ModePlan, "Plan", "Reads and plans, and changes nothing"),
		mode(protocol.ModeBuild, "Build", "Asks before edits, and before commands that do more than read"),
		mode(protocol.ModeEdit, "Edit", "Edits freely, and asks before commands that do more than read"),
		mode(protocol.ModeAuto, "Auto", "Works freely in the sandbox, and asks before leaving it"),
		mode(protocol.ModeYolo, "Yolo", "Works with no sandbox, and hardly ever asks"),
	}}
}

// Choices are the editor's pickers. An editor that has pickers ignores Modes, so the mode is one of them.
func Choices(setup protocol.Setup, models []protocol.Model) []wire.SessionConfigOption {
	var modeValues, modelValues wire.SessionConfigSelectOptionsUngrouped
	for _, mode := range Modes(setup.Mode).AvailableModes {
		modeValues = append(modeValues, wire.SessionConfigSelectOption{Value: wire.SessionConfigValueId(mode.Id), Name: mode.Name, Description: mode.Description})
	}
	if !slices.ContainsFunc(models, func(m protocol.Model) bool { return m.Name == setup.Model }) {
		models = slices.Concat([]protocol.Model{{Name: setup.Model}}, models)
	}
	for _, model := range models {
		modelValues = append(modelValues, wire.SessionConfigSelectOption{Value: wire.SessionConfigValueId(model.Name), Name: model.Name})
	}
	picker := func(category wire.SessionConfigOptionCategory, name, current string, values wire.SessionConfigSelectOptionsUngrouped) wire.SessionConfigOption {
		option := wire.NewSessionConfigOptionSelect(wire.SessionConfigValueId(current), wire.SessionConfigSelectOptions{Ungrouped: &values})
		option.Select.Id, option.Select.Name, option.Select.Category = wire.SessionConfigId(category), name, &category
		return option
	}
	return []wire.SessionConfigOption{
		picker(wire.SessionConfigOptionCategoryMode, "Mode", string(setup.Mode), modeValues),
		picker(wire.SessionConfigOptionCategoryModel, "Model", setup.Model, modelValues),
	}
}

// Chosen is the change that a value of one of the Choices stands for.
func Chosen(picker wire.SessionConfigId, value string) (change protocol.Setup, err error) {
	switch wire.SessionConfigOptionCategory(picker) {
	case wire.SessionConfigOptionCategoryMode:
		err = change.Mode.UnmarshalText([]byte(value))
	case wire.SessionConfigOptionCategoryModel:
		change.Model = value
	default:
		err = protocol.Errorf(protocol.CodeInvalid, "there is no option %q: there are mode and model", picker)
	}
	return change, err
}

// Changed tells the editor what differs between two setups.
func Changed(old, now protocol.Setup, models []protocol.Model) (updates []wire.SessionUpdate) {
	if old.Mode != now.Mode {
		updates = one(wire.SessionUpdate{CurrentModeUpdate: &wire.SessionCurrentModeUpdate{CurrentModeId: wire.SessionModeId(now.Mode)}})
	}
	if old.Mode != now.Mode || old.Model != now.Model {
		updates = append(updates, wire.SessionUpdate{ConfigOptionUpdate: &wire.SessionConfigOptionUpdate{ConfigOptions: Choices(now, models)}})
	}
	return updates
}
