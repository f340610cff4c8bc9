// Package orders turns a customer's basket into a paid order.
package orders

import billing "example.com/shop/billing/contract"

// Basket maps each SKU to the quantity wanted.
type Basket map[string]int

// Receipt confirms an order.
type Receipt struct {
	Number int
	Total  billing.Cents
}

// Checkout places orders.
type Checkout interface {
	// Place reserves the goods and charges the customer. If it fails, it does neither.
	Place(customer string, basket Basket) (Receipt, error)
}
