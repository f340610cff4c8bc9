package app

import (
	"time"

	"github.com/lintel/lintel/contracts/protocol"
	storage "github.com/lintel/lintel/modules/storage/contract"
)

// journal keeps what the model sees in step with the log. Only the running turn touches it.
type journal struct {
	log     storage.Log
	history []*protocol.Message
	usage   protocol.Usage
}

// add extends the history even if the log fails, so that no call is left without its result.
func (j *journal) add(turnID string, message *protocol.Message) error {
	j.history = append(j.history, message)
	return j.log.Append(storage.Record{Time: time.Now(), TurnID: turnID, Message: message})
}
