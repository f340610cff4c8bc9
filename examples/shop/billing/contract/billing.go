// Package billing takes customers' money.
package billing

import "fmt"

// Cents is an amount of money that is never negative.
type Cents int64

func (c Cents) String() string { return fmt.Sprintf("%d.%02d", c/100, c%100) }

// Charger bills customers.
type Charger interface {
	// Charge bills the whole amount, or fails and bills nothing.
	Charge(customer string, amount Cents) error
}
