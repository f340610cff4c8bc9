package adapters

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
	disk "github.com/lintel/lintel/modules/disk/contract"
	"github.com/lintel/lintel/modules/model/domain"
)

const (
	loginFile = "auth.json"
	maxStored = 1 << 20
	// leastWindow catches a window that was given in thousands.
	leastWindow = 2048
)

// login is what the user has stored through `lintel login` or the first-run screen.
type login struct {
	Model     string             `json:"model,omitempty"`
	Providers map[string]account `json:"providers,omitempty"`
}

type account struct {
	BaseURL string `json:"base_url,omitempty"`
	APIKey  string `json:"api_key,omitempty"`
	// KeyURL is where the provider was when the key was stored. The key goes nowhere else.
	KeyURL string `json:"key_url,omitempty"`
	// Windows are those that the user has stated, by model.
	Windows map[string]int `json:"windows,omitempty"`
}

func (d Directory) readLogin() (login, error) {
	var stored login
	err := d.readFile(loginFile, &stored)
	if stored.Providers == nil {
		stored.Providers = map[string]account{}
	}
	return stored, err
}

// Set stores a provider's key, address or default model for the user.
func (d Directory) Set(ctx context.Context, p protocol.ProviderSetParams) error {
	stored, err := d.readLogin()
	if err != nil {
		return err
	}
	name, key, address := strings.TrimSpace(p.Provider), strings.TrimSpace(p.APIKey), strings.TrimSpace(p.BaseURL)
	if name == "" || domain.FitName(name, 40) != name {
		return invalid("a provider's name is made of letters, digits, _ and -")
	}
	saved := stored.Providers[name]
	if address != "" {
		if _, err := parseBase(address, "the base URL"); err != nil {
			return err
		}
		saved.BaseURL = address
		stored.Providers[name] = saved
	}
	s, err := d.service(name, stored)
	switch {
	case err != nil:
		return err
	case s == nil:
		return invalid("there is no provider %q: give its base URL too, or name one of %s", name, strings.Join(d.names(stored), ", "))
	case address != "" && s.BaseURL != address:
		return invalid("the settings or the environment already give %q another base URL; change it there, or use another name", name)
	}
	if key != "" {
		if err := checkKey(key, "the key"); err != nil {
			return err
		}
		saved.APIKey, saved.KeyURL, s.APIKey = key, s.base.Scheme+"://"+s.base.Host, key
		stored.Providers[name] = saved
	}
	id := strings.TrimSpace(p.Model)
	if id == "" && cmp.Or(stored.Model, d.Settings.Model) == "" {
		if id = s.preset.Model; id == "" {
			models := d.offer(ctx, s).models
			if len(models) == 0 {
				return invalid("%s does not list any model at that address: check the address and the key, or name the model", name)
			}
			id = models[0].id
		}
	}
	if id = strings.TrimPrefix(id, name+"/"); id != "" {
		stored.Model = name + "/" + id
	}
	if p.ContextWindow != 0 {
		if id == "" || p.ContextWindow < leastWindow {
			return invalid("a window needs its model's name, and at least %d tokens", leastWindow)
		}
		if saved.Windows == nil {
			saved.Windows = map[string]int{}
		}
		saved.Windows[id], stored.Providers[name] = p.ContextWindow, saved
	}
	return d.writeFile(loginFile, stored)
}

// SetUp is Set, and gives the providers as they are afterwards.
func (d Directory) SetUp(ctx context.Context, p protocol.ProviderSetParams) (protocol.Providers, error) {
	if err := d.Set(ctx, p); err != nil {
		return protocol.Providers{}, err
	}
	list, err := d.Providers(ctx)
	list.File, list.AssumedWindow = filepath.Join(d.Home, loginFile), d.assumedWindow(ctx, p.Provider)
	return list, err
}

// assumedWindow gives 0 unless the default model is the provider's, and nothing says what its window is.
func (d Directory) assumedWindow(ctx context.Context, provider string) int {
	s, id, err := d.resolve(ctx, "")
	if err != nil || s.provider != strings.TrimSpace(provider) || !d.choose(s, d.learn(ctx, s, id)).assumed {
		return 0
	}
	return domain.DefaultWindow
}

// Remove forgets all that Set has stored of a provider.
func (d Directory) Remove(name string) error {
	stored, err := d.readLogin()
	if err != nil {
		return err
	}
	_, kept := stored.Providers[name]
	if strings.HasPrefix(stored.Model, name+"/") {
		stored.Model, kept = "", true
	}
	if !kept {
		return invalid("nothing is stored for the provider %q", name)
	}
	delete(stored.Providers, name)
	return d.writeFile(loginFile, stored)
}

func (d Directory) readFile(name string, into any) error {
	path := filepath.Join(d.Home, name)
	data, err := disk.ReadFile(path, maxStored)
	if data = bytes.TrimSpace(bytes.TrimPrefix(data, []byte("\uFEFF"))); errors.Is(err, fs.ErrNotExist) || err == nil && len(data) == 0 {
		return nil
	}
	if err == nil {
		err = json.Unmarshal(data, into)
	}
	if err != nil {
		return invalid("read %s: %v", path, err)
	}
	return nil
}

// writeFile replaces a file whole, with one that only the user can read.
func (d Directory) writeFile(name string, value any) error {
	data, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	if err := disk.Replace(filepath.Join(d.Home, name), append(data, '\n'), disk.Synced); err != nil {
		return fmt.Errorf("write %s: %w", filepath.Join(d.Home, name), err)
	}
	return nil
}
