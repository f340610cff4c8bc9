// Package app keeps count of the stock.
package app

import (
	"fmt"
	"maps"
	"sync"

	inventory "example.com/shop/inventory/contract"
)

type warehouse struct {
	mu       sync.Mutex
	products map[string]inventory.Product
}

// New returns a stock of the given products, by SKU. It is safe for concurrent use.
func New(products map[string]inventory.Product) inventory.Stock {
	return &warehouse{products: maps.Clone(products)}
}

func (w *warehouse) Reserve(quantities map[string]int) (map[string]inventory.Product, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	reserved := map[string]inventory.Product{}
	for sku, quantity := range quantities {
		product, ok := w.products[sku]
		if !ok {
			return nil, fmt.Errorf("reserve %q: %w", sku, inventory.ErrUnknownProduct)
		}
		if product.Available < quantity {
			return nil, fmt.Errorf("reserve %q: %w", sku, inventory.ErrOutOfStock)
		}
		product.Available -= quantity
		reserved[sku] = product
	}
	maps.Copy(w.products, reserved)
	return reserved, nil
}

func (w *warehouse) Release(quantities map[string]int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for sku, quantity := range quantities {
		product := w.products[sku]
		product.Available += quantity
		w.products[sku] = product
	}
}
