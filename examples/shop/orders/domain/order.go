// Package domain holds the rules of an order.
package domain

import billing "example.com/shop/billing/contract"

// Order is what one customer buys at one time.
type Order struct {
	Customer string
	Lines    []Line
}

// Line is a quantity of one product.
type Line struct {
	SKU       string
	Quantity  int
	UnitPrice billing.Cents
}

// Total is what the customer pays.
func (o Order) Total() billing.Cents {
	var total billing.Cents
	for _, line := range o.Lines {
		total += line.UnitPrice * billing.Cents(line.Quantity)
	}
	return total
}
