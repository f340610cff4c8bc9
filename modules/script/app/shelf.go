package app

import (
	"encoding/json"
	"fmt"
	"sync"

	"github.com/lintel/lintel/contracts/protocol"
)

const maxStored = 16 << 20

// shelf holds what a thread's cells store for later ones, as JSON text.
type shelf struct {
	mu     sync.Mutex
	values map[string]string
	size   int
}

// put removes the key if the value is empty.
func (s *shelf) put(key, value string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	weight := func(value string) int { return min(len(value), 1)*len(key) + len(value) }
	size := s.size - weight(s.values[key]) + weight(value)
	if size > maxStored {
		return fmt.Errorf("store() passed its limit of %d MiB in all; free a key with store(key, undefined)", maxStored>>20)
	}
	if s.size, s.values[key] = size, value; value == "" {
		delete(s.values, key)
	}
	return nil
}

func (s *shelf) all() protocol.JSON {
	s.mu.Lock()
	defer s.mu.Unlock()
	encoded, _ := json.Marshal(s.values) // strings always encode
	return encoded
}
