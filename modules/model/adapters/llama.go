package adapters

import (
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/lintel/lintel/contracts/protocol"
	disk "github.com/lintel/lintel/modules/disk/contract"
	launch "github.com/lintel/lintel/modules/launch/contract"
	"github.com/lintel/lintel/modules/model/domain"
)

const (
	llamaServer = "llama-server"
	llamaWindow = "32768"
	llamaPoll   = 100 * time.Millisecond
)

// StartLocal starts llama-server with a GGUF file (a relative path starts at dir) or a Hugging Face
// repository, and makes that model the user's default. The server outlives Lintel, unless ctx ends
// before the model is loaded.
func (d Directory) StartLocal(ctx context.Context, dir, source string) (protocol.LocalModel, error) {
	args, id, err := llamaSource(dir, strings.TrimSpace(source))
	if err != nil {
		return protocol.LocalModel{}, err
	}
	program, err := exec.LookPath(llamaServer)
	if err != nil {
		return protocol.LocalModel{}, invalid("%s is not on PATH; install llama.cpp", llamaServer)
	}
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return protocol.LocalModel{}, fmt.Errorf("find a port for %s: %w", llamaServer, err)
	}
	port := strconv.Itoa(free.Addr().(*net.TCPAddr).Port)
	_ = free.Close()
	// Without a key, any web page that the user opens could use the server.
	set := protocol.ProviderSetParams{Provider: "llamacpp", BaseURL: "http://127.0.0.1:" + port + "/v1", APIKey: rand.Text(), Model: id}
	log, err := os.Create(filepath.Join(d.Home, llamaServer+".log"))
	if err != nil {
		return protocol.LocalModel{}, fmt.Errorf("start %s: %w", llamaServer, err)
	}
	defer log.Close()

	cmd := exec.Command(program, append(args, "--alias", id, "--jinja", "--ctx-size", llamaWindow, "--host", "127.0.0.1", "--port", port)...)
	keys := d.Keys()
	cmd.Env = append(slices.DeleteFunc(os.Environ(), func(pair string) bool {
		_, value, _ := strings.Cut(pair, "=")
		return slices.Contains(keys, value)
	}), "LLAMA_API_KEY="+set.APIKey)
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = d.Home, log, log, launch.Detached()
	if err := cmd.Start(); err != nil {
		return protocol.LocalModel{}, fmt.Errorf("start %s: %w", llamaServer, err)
	}
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()

	s := &service{provider: set.Provider}
	s.APIKey = set.APIKey
	s.base, _ = parseBase(set.BaseURL, "") // written above
	for err == nil {
		if d.ask(ctx, s, s.own("/health"), nil, new(any)) {
			if err = d.Set(ctx, set); err == nil {
				return protocol.LocalModel{Model: d.choose(s, d.learn(ctx, s, id)).info(), PID: cmd.Process.Pid}, nil
			}
			break
		}
		select {
		case <-time.After(llamaPoll):
		case <-ctx.Done():
			err = ctx.Err()
		case <-ended:
			said, _ := os.ReadFile(log.Name())
			err = protocol.Errorf(protocol.CodeFailed, "%s has stopped (see %s): %s", llamaServer, log.Name(), domain.Printable(string(said[max(0, len(said)-400):]), nil))
		}
	}
	_ = cmd.Process.Kill() // it may have ended
	return protocol.LocalModel{}, err
}

// llamaSource returns the arguments that name a model, and the name to serve it under.
func llamaSource(dir, source string) (args []string, id string, err error) {
	path := disk.Expand(source)
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, source)
	}
	id = strings.TrimSuffix(filepath.Base(source), ".gguf")
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
		return []string{"--model", path}, id, nil
	}
	if strings.Count(source, "/") != 1 || strings.HasSuffix(source, ".gguf") || strings.ContainsAny(source[:1], "-./~") {
		return nil, "", invalid("%q is neither a GGUF file nor a Hugging Face repository (owner/name)", source)
	}
	return []string{"--hf-repo", source}, id, nil
}
