package domain

import "testing"

func TestTotal(t *testing.T) {
	order := Order{Lines: []Line{
		{SKU: "tea", Quantity: 2, UnitPrice: 450},
		{SKU: "mug", Quantity: 1, UnitPrice: 1200},
	}}
	if got := order.Total(); got != 2100 {
		t.Errorf("Total() = %s, want 21.00", got)
	}
}
