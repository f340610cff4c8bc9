// Package app takes an order through its steps.
package app

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	billing "example.com/shop/billing/contract"
	inventory "example.com/shop/inventory/contract"
	orders "example.com/shop/orders/contract"
	"example.com/shop/orders/domain"
)

// Store keeps paid orders.
type Store interface {
	// Add returns the order's number.
	Add(order domain.Order) int
}

// Checkout implements orders.Checkout.
type Checkout struct {
	Stock   inventory.Stock
	Charger billing.Charger
	Store   Store
}

// Place reserves before it charges, because a reservation is the easier to undo.
func (c Checkout) Place(customer string, basket orders.Basket) (orders.Receipt, error) {
	if len(basket) == 0 {
		return orders.Receipt{}, errors.New("the basket is empty")
	}
	for sku, quantity := range basket {
		if quantity < 1 {
			return orders.Receipt{}, fmt.Errorf("the quantity of %q must be at least 1", sku)
		}
	}
	products, err := c.Stock.Reserve(basket)
	if err != nil {
		return orders.Receipt{}, err
	}
	order := domain.Order{Customer: customer}
	for _, sku := range slices.Sorted(maps.Keys(basket)) {
		price := billing.Cents(products[sku].PriceCents)
		order.Lines = append(order.Lines, domain.Line{SKU: sku, Quantity: basket[sku], UnitPrice: price})
	}
	if err := c.Charger.Charge(customer, order.Total()); err != nil {
		c.Stock.Release(basket)
		return orders.Receipt{}, err
	}
	return orders.Receipt{Number: c.Store.Add(order), Total: order.Total()}, nil
}
