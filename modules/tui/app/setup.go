package app

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/modules/tui/domain/show"
)

// setUp leads to a model that works, and gives then its name.
func (u *ui) setUp(providers protocol.Providers, then func(model string), cancel func()) {
	again := func() { u.setUp(providers, then, cancel) }
	failed := func(err error) bool {
		if u.status.errand = ""; err != nil {
			u.transcript.fail(err)
			again()
		}
		return err != nil
	}
	set := func(params protocol.ProviderSetParams) {
		params.Place, u.status.errand = u.place(), "Asking "+params.Provider+" for its models"
		try(u.link, protocol.ProviderSet, params, func(now protocol.Providers, err error) {
			if err == nil && now.Model == "" {
				err = fmt.Errorf("%s offers no model", params.Provider)
			}
			if failed(err) {
				return
			}
			u.transcript.add(append(u.look().Note("The provider "+params.Provider+" is set up. New threads use "+now.Model+"; /model lists the others."),
				u.look().Aside("Stored in "+u.desk.Tilde(now.File))...))
			if now.AssumedWindow == 0 {
				then(now.Model)
			} else {
				u.askWindow(params.Provider, now, func() { then(now.Model) })
			}
		})
	}
	question := func(f field, done func(string)) {
		f.done, f.cancel = done, again
		u.panels.open(&f)
	}
	var options []option
	if providers.LlamaServer {
		options = append(options, option{label: "On this machine", hint: "starts llama.cpp", pick: func() {
			question(field{title: "Which model?", about: "The path of a GGUF file, or a Hugging Face repository (owner/name) to download."}, func(source string) {
				u.status.errand = "Loading " + source
				try(u.link, protocol.ModelLocalStart, protocol.LocalStartParams{Place: u.place(), Source: source}, func(local protocol.LocalModel, err error) {
					if !failed(err) {
						u.transcript.note(fmt.Sprintf("%s is ready. Its server is process %d, and goes on after Lintel.", local.Model.Name, local.PID))
						then(local.Model.Name)
					}
				})
			})
		}})
	}
	for _, p := range providers.Data {
		title := cmp.Or(p.Title, p.Name)
		switch {
		case p.Ready:
			options = append(options, option{label: title, hint: "ready", pick: func() { set(protocol.ProviderSetParams{Provider: p.Name}) }})
		case p.KeyVariable != "":
			options = append(options, option{label: title, hint: "needs a key", pick: func() {
				about := "It is stored in Lintel's state folder, which only you can read. You can also leave, and set " + p.KeyVariable + "."
				question(field{title: "Paste your " + title + " key", about: about, secret: true}, func(key string) { set(protocol.ProviderSetParams{Provider: p.Name, APIKey: key}) })
			}})
		}
	}
	options = append(options, option{label: "Another server", hint: "by its URL", pick: func() {
		question(field{title: "What is its base URL?", about: "It must speak OpenAI's Chat Completions, as at http://127.0.0.1:8080/v1"}, func(address string) {
			question(field{title: "Paste its key, if it needs one", secret: true}, func(key string) {
				set(protocol.ProviderSetParams{Provider: "custom", BaseURL: address, APIKey: key})
			})
		})
	}})
	m := &menu{title: "Where does your model run?", cancel: cancel}
	m.filter(options)
	u.panels.open(m)
}

// askWindow asks what no server or catalogue has said: how much the model's context holds.
func (u *ui) askWindow(provider string, now protocol.Providers, then func()) {
	assume := func() {
		u.transcript.note("Its window is taken to be " + show.Tokens(now.AssumedWindow) + " tokens. The setting model_context_window corrects that.")
		then()
	}
	retry := func(err error) {
		u.transcript.fail(err)
		u.askWindow(provider, now, then)
	}
	about := "Its server does not say. Type a number such as 32768 or 32k, or nothing for " + show.Tokens(now.AssumedWindow) + "."
	u.panels.open(&field{title: "How many tokens does the context window of " + now.Model + " hold?", about: about, cancel: assume, done: func(typed string) {
		window, err := strconv.Atoi(strings.NewReplacer(",", "", "_", "", " ", "", "k", "000", "m", "000000").Replace(strings.ToLower(typed)))
		switch {
		case typed == "":
			assume()
		case err != nil || window <= 0:
			retry(fmt.Errorf("%q is not a number of tokens", typed))
		default:
			try(u.link, protocol.ProviderSet, protocol.ProviderSetParams{Place: u.place(), Provider: provider, Model: now.Model, ContextWindow: window}, func(_ protocol.Providers, err error) {
				if err != nil {
					retry(err)
					return
				}
				u.transcript.note("Its window is " + show.Tokens(window) + " tokens.")
				then()
			})
		}
	}})
}
