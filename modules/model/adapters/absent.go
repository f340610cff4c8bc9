package adapters

import (
	"context"

	"github.com/lintel/lintel/contracts/protocol"
	model "github.com/lintel/lintel/modules/model/contract"
)

// None names the model of a thread that only runs a tool. It opens whatever the settings say.
const None = "-"

type absent struct{}

func (absent) refusal() error { return invalid("this thread has no model") }

// Info gives a window so that a tool's result is not cut short.
func (absent) Info() protocol.Model { return protocol.Model{Name: None, ContextWindow: 1 << 20} }

func (a absent) Stream(context.Context, model.Request, func(model.Progress)) (model.Reply, error) {
	return model.Reply{}, a.refusal()
}

func (a absent) Compact(context.Context, model.Request) (model.Reply, error) {
	return model.Reply{}, a.refusal()
}

func (a absent) Encode(model.Request) ([]byte, error) { return nil, a.refusal() }

func (absent) Warm(model.Request) {}

func (absent) Close() error { return nil }
