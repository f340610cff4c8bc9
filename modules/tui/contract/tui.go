// Package tui is the terminal interface: a projection of a thread's events, and a way to submit operations.
package tui

import (
	"context"

	"github.com/lintel/lintel/contracts/protocol"
)

// Settings are the interface's part of config.yaml.
type Settings struct {
	// Keys maps an action to the keys that replace its usual ones, separated by spaces.
	Keys map[string]string `json:"keys"`
	// Theme is auto, dark or light.
	Theme string `json:"theme"`
	// Notifications is auto, bell or off.
	Notifications string `json:"notifications"`
}

// Connect reaches the engine. It is called once: after the first screen is drawn, or for a remote engine before,
// while ssh can still ask on the terminal. The interface closes the client.
type Connect func(ctx context.Context) (protocol.Client, error)

// Share gives a link at which a browser can follow a thread. where is an address to listen on, "lan" for all
// of the machine's, or "off", which gives no link. An empty one keeps the present place, at first loopback.
// A local link opens only on this machine. fingerprint is the SHA-256 of the certificate, if that is self-made.
type Share func(ctx context.Context, threadID, where string) (link, fingerprint string, local bool, err error)

// Start says how the first thread is opened.
type Start int

// The ways to open it.
const (
	New Start = iota
	Resume
	Fork
)

// Launch is one run of the interface.
type Launch struct {
	Settings Settings
	Connect  Connect
	// Share may be nil, which leaves /remote out.
	Share Share
	// Remote is the address of the engine, if that is not in this process. A token in it is never shown.
	Remote string

	// Home is the state folder, where the history of prompts is kept. Dir is the local working folder.
	Home, Dir string

	Opening protocol.Opening
	Start   Start
	// ThreadID or Last names the thread to resume or fork. With neither, the user picks one.
	ThreadID string
	Last     bool
	// Input is sent as soon as the thread is open. Without any text, its images wait in the editor.
	Input []protocol.Input
}
