package adapters

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
	disk "github.com/lintel/lintel/modules/disk/contract"
	mcp "github.com/lintel/lintel/modules/mcp/contract"
	"github.com/lintel/lintel/modules/mcp/domain"
	yamldoc "github.com/lintel/lintel/modules/yamldoc/contract"
)

// Add writes a server into the user's config.yaml. The target is a URL, or a command with its
// arguments; env has NAME=value and headers "Name: value".
func Add(ctx context.Context, home, name string, server mcp.Server, target, env, headers []string) (err error) {
	if len(target) == 1 && domain.IsWeb(target[0]) && server.URL == "" {
		server.URL = target[0]
	} else if len(target) > 0 {
		server.Command, server.Args = target[0], target[1:]
	}
	if server.Env, err = pairs(env, "=", "--env takes NAME=value"); err != nil {
		return err
	}
	if server.Headers, err = pairs(headers, ":", `--header takes "Name: value"`); err != nil {
		return err
	}
	return editSettings(ctx, home, func(text string) (string, error) { return domain.AddServer(text, name, server) })
}

// Remove takes a server out of the user's config.yaml.
func Remove(ctx context.Context, home, name string) error {
	return editSettings(ctx, home, func(text string) (string, error) { return domain.RemoveServer(text, name) })
}

func pairs(list []string, separator, usage string) (map[string]string, error) {
	all := map[string]string{}
	for _, pair := range list {
		name, value, ok := strings.Cut(pair, separator)
		if name = strings.TrimSpace(name); !ok || name == "" {
			return nil, protocol.Errorf(protocol.CodeInvalid, "%s", usage)
		}
		all[name] = strings.TrimSpace(value)
	}
	return all, nil
}

func editSettings(ctx context.Context, home string, edit func(string) (string, error)) error {
	path := filepath.Join(home, "config.yaml")
	err := rewrite(ctx, path, func() ([]byte, error) {
		old, err := disk.ReadFile(path, yamldoc.MaxSize)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		text, err := edit(string(old))
		return []byte(text), err
	})
	if err != nil {
		return fmt.Errorf("change %s: %w", path, err)
	}
	return nil
}
