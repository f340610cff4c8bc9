// Package inventory knows what is for sale and how much is left.
package inventory

import "errors"

// Reasons why goods cannot be reserved.
var (
	ErrUnknownProduct = errors.New("unknown product")
	ErrOutOfStock     = errors.New("out of stock")
)

// Product is one thing for sale.
type Product struct {
	PriceCents int64
	Available  int
}

// Stock hands out goods. Quantities are positive, and keyed by SKU.
type Stock interface {
	// Reserve sets aside all of the goods or none, and returns their products.
	Reserve(quantities map[string]int) (map[string]Product, error)
	// Release puts reserved goods back.
	Release(quantities map[string]int)
}
