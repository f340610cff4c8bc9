package adapters

import (
	"bytes"
	"maps"
	"sync"
	"sync/atomic"
)

// memory is the app.Medium of an ephemeral thread.
type memory struct {
	open   atomic.Bool
	forget func()

	mu     sync.Mutex
	log    []byte
	values map[string][]byte
}

func (s *store) newMemory(id string) *memory {
	m := &memory{values: map[string][]byte{}, forget: func() { s.ephemeral.Delete(id) }}
	s.ephemeral.Store(id, m)
	return m
}

func (m *memory) copy(from *memory, size int64) {
	from.mu.Lock()
	log, values := bytes.Clone(from.log[:size]), maps.Clone(from.values)
	from.mu.Unlock()
	m.mu.Lock()
	defer m.mu.Unlock()
	m.log, m.values = log, values
}

func (m *memory) size() int64 {
	m.mu.Lock()
	defer m.mu.Unlock()
	return int64(len(m.log))
}

func (m *memory) ReadAt(into []byte, offset int64) (int, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return bytes.NewReader(m.log).ReadAt(into, offset)
}

func (m *memory) Value(hash string) ([]byte, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.values[hash], nil
}

func (m *memory) Keep(hash string, value []byte) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.values[hash] = bytes.Clone(value)
	return nil
}

func (m *memory) Extend(size int64, line []byte) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.log = append(m.log[:size], line...)
	return nil
}

func (m *memory) Sync() error { return nil }

func (m *memory) Close() error {
	m.forget()
	return nil
}
