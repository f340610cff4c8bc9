package adapters

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"text/tabwriter"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/modules/model/domain"
)

// offer is what a provider has.
type offer struct {
	*service
	ready  bool
	models []served
}

// offer asks a provider only if the catalogue does not know its models.
func (d Directory) offer(ctx context.Context, s *service) offer {
	o := offer{service: s, ready: !s.lacksKey()}
	if !o.ready {
		return o
	}
	ids := slices.Sorted(maps.Keys(s.Models))
	if provider, id, _ := strings.Cut(d.Settings.Model, "/"); provider == s.provider && id != "" {
		ids = append(ids, id)
	}
	if s.preset.Family != "" {
		ids = append(ids, domain.Listed(s.preset.Family)...)
	} else {
		wait := listTime
		if s.nearby() {
			wait = askTime
		}
		ctx, cancel := context.WithTimeout(ctx, wait)
		defer cancel()
		_, set := d.Settings.Providers[s.provider]
		o.models, o.ready = d.list(ctx, s)
		if len(o.models) > 1 && o.models[0].server == "ollama" {
			d.leadWithCaller(ctx, s, o.models)
		}
		o.ready = o.ready || set && s.preset.Name == "" || !s.nearby() // a gateway need not list its models
	}
	for _, id := range ids {
		if o.ready && !slices.ContainsFunc(o.models, func(m served) bool { return sameModel(m.id, id) }) {
			o.models = append(o.models, served{id: id})
		}
	}
	return o
}

// survey gives the offers of the providers that it is told to ask, all asked at once. The others,
// if they have their key, count as ready and have no models.
func (d Directory) survey(ctx context.Context, stored login, ask func(*service) bool) []*offer {
	var offers []*offer
	var asking sync.WaitGroup
	for _, name := range d.names(stored) {
		if s, err := d.service(name, stored); s != nil && err == nil { // Open reports bad settings
			o := &offer{service: s, ready: !s.lacksKey()}
			if offers = append(offers, o); ask(s) {
				asking.Go(func() { *o = d.offer(ctx, s) })
			}
		}
	}
	asking.Wait()
	return offers
}

func (d Directory) choices(ctx context.Context) ([]*choice, error) {
	stored, err := d.readLogin()
	var choices []*choice
	for _, o := range d.survey(ctx, stored, func(*service) bool { return true }) {
		for _, m := range o.models {
			choices = append(choices, d.choose(o.service, m))
		}
	}
	return choices, err
}

// Models lists the models of the providers that are ready.
func (d Directory) Models(ctx context.Context) (protocol.Page[protocol.Model], error) {
	choices, err := d.choices(ctx)
	page := protocol.Page[protocol.Model]{Data: []protocol.Model{}}
	for _, c := range choices {
		page.Data = append(page.Data, c.info())
	}
	return page, err
}

// Providers lists what there is to choose from.
func (d Directory) Providers(ctx context.Context) (protocol.Providers, error) {
	stored, err := d.readLogin()
	if err != nil {
		return protocol.Providers{}, err
	}
	_, missing := exec.LookPath(llamaServer)
	list := protocol.Providers{LlamaServer: missing == nil}
	chosen, id, _ := d.resolve(ctx, "")
	for _, o := range d.survey(ctx, stored, (*service).nearby) {
		p := protocol.Provider{Name: o.provider, Title: cmp.Or(o.preset.Title, o.provider), Ready: o.ready}
		if len(o.preset.KeyVariables) > 0 {
			p.KeyVariable, p.DefaultModel = o.preset.KeyVariables[0], o.provider+"/"+o.preset.Model
		} else if len(o.models) > 0 {
			p.DefaultModel = o.provider + "/" + o.models[0].id
		}
		if chosen != nil && chosen.provider == o.provider && (o.ready || o.preset.Name == "") {
			list.Model = o.provider + "/" + id
		}
		list.Data = append(list.Data, p)
	}
	return list, nil
}

// PrintModels writes the table of `lintel models`.
func (d Directory) PrintModels(ctx context.Context, out io.Writer) error {
	chosen, id, unset := d.resolve(ctx, "")
	choices, err := d.choices(ctx)
	if err != nil || len(choices) == 0 {
		return cmp.Or(err, unset, invalid("no provider is ready. %s", howToSet))
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "  MODEL\tWINDOW\tUSD PER MILLION TOKENS")
	for _, c := range choices {
		mark, window, price := " ", "-", "-"
		if unset == nil && chosen.provider == c.provider && sameModel(c.id, id) {
			mark = "*"
		}
		if !c.assumed {
			window = strconv.Itoa(c.traits.ContextWindow)
		}
		if p := c.traits.Price; p != nil {
			price = fmt.Sprintf("%g in, %g out", p.Input, p.Output)
		}
		fmt.Fprintf(table, "%s %s\t%s\t%s\n", mark, domain.Printable(c.name, nil), window, price)
	}
	return table.Flush()
}
