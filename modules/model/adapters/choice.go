package adapters

import (
	"cmp"

	"github.com/lintel/lintel/contracts/protocol"
	model "github.com/lintel/lintel/modules/model/contract"
	"github.com/lintel/lintel/modules/model/domain"
)

// choice is one model of a service. It never changes once it is open.
type choice struct {
	*service
	name   string // provider/model
	id     string // the provider's own name for the model
	family domain.Family
	traits model.Traits
	// server is the preset's name of the local server that the service has shown itself to be, if it has.
	server      string
	search      string // live, cached or empty
	usualEffort string
	assumed     bool // nothing says what its window is
}

// choose joins what the settings, the server and the catalogue say of a model.
func (d Directory) choose(s *service, found served) *choice {
	c := &choice{service: s, name: s.provider + "/" + found.id, id: found.id, server: found.server, usualEffort: d.Settings.Effort}
	known := found.traits
	if c.server == "" { // what a local server calls its file says nothing of the vendor's service
		known, c.family = domain.Lookup(c.id), domain.FamilyOf(c.id)
	}
	if s.preset.Flat || s.preset.Name == "" && s.nearby() {
		known.Price = nil
	}
	set := d.Settings.ContextWindow
	switch {
	case set > 0 && d.isSettingsModel(s, c.id):
		known.ContextWindow = min(set, cmp.Or(found.window, set))
	default:
		known.ContextWindow = cmp.Or(found.window, known.ContextWindow, s.windows[c.id], set)
	}
	if c.traits = domain.Override(known, s.stated(c.id)); c.traits.ContextWindow == 0 {
		c.traits.ContextWindow, c.assumed = domain.DefaultWindow, true
	}
	return c
}

func (d Directory) isSettingsModel(s *service, id string) bool {
	return d.Settings.Model == "" || d.Settings.Model == id || d.Settings.Model == s.provider+"/"+id
}

func (c *choice) info() protocol.Model {
	return protocol.Model{
		Name: c.name, ContextWindow: c.traits.ContextWindow, MaxOutput: c.traits.MaxOutput,
		Patches: isSet(c.traits.Patches), CodeMode: isSet(c.traits.CodeMode),
	}
}

func (c *choice) wanted(req model.Request) string { return cmp.Or(req.Effort, c.usualEffort) }

// effort is the nearest to the wanted one that the model takes.
func (c *choice) effort(req model.Request) string {
	return domain.NearestEffort(c.wanted(req), c.traits.Efforts)
}

// thinksNot says whether reasoning is to be switched off, which some models refuse.
func (c *choice) thinksNot(req model.Request) bool {
	return c.wanted(req) == "none" && cmp.Or(c.effort(req), "none") == "none"
}

func isSet(flag *bool) bool { return flag != nil && *flag }
