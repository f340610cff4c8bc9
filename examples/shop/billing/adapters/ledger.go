// Package adapters records charges.
package adapters

import (
	"fmt"
	"io"

	billing "example.com/shop/billing/contract"
)

// Ledger is a billing.Charger that writes one line for each charge.
type Ledger struct {
	Out io.Writer
}

// Charge adds a line to the ledger.
func (l Ledger) Charge(customer string, amount billing.Cents) error {
	if _, err := fmt.Fprintf(l.Out, "charged %q %s\n", customer, amount); err != nil {
		return fmt.Errorf("charge %q: %w", customer, err)
	}
	return nil
}
