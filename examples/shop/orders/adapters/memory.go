// Package adapters stores orders.
package adapters

import (
	"sync"

	"example.com/shop/orders/domain"
)

// MemoryStore keeps orders until the process ends. The zero value is ready to use.
type MemoryStore struct {
	mu     sync.Mutex
	orders []domain.Order
}

// Add numbers orders from 1.
func (s *MemoryStore) Add(order domain.Order) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.orders = append(s.orders, order)
	return len(s.orders)
}
