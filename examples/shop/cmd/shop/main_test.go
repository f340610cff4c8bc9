package main

import (
	"errors"
	"io"
	"strings"
	"testing"

	inventory "example.com/shop/inventory/contract"
	orders "example.com/shop/orders/contract"
)

func TestOrderIsCharged(t *testing.T) {
	var out strings.Builder
	if err := run([]string{"ada", "tea=2", "mug=1"}, &out); err != nil {
		t.Fatal(err)
	}
	if want := "charged \"ada\" 21.00\norder 1: 21.00\n"; out.String() != want {
		t.Errorf("got %q, want %q", out.String(), want)
	}
}

func TestRefusedOrderTakesNoStock(t *testing.T) {
	checkout := newCheckout(io.Discard)
	if _, err := checkout.Place("ada", orders.Basket{"mug": 5, "kettle": 3}); !errors.Is(err, inventory.ErrOutOfStock) {
		t.Fatalf("got %v, want %v", err, inventory.ErrOutOfStock)
	}
	if _, err := checkout.Place("ada", orders.Basket{"mug": 5}); err != nil {
		t.Fatal(err)
	}
}

func TestFailedChargeReleasesStock(t *testing.T) {
	reader, ledger := io.Pipe()
	reader.Close()
	checkout := newCheckout(ledger)
	for range 2 { // the second attempt would otherwise be out of stock
		if _, err := checkout.Place("ada", orders.Basket{"mug": 5}); !errors.Is(err, io.ErrClosedPipe) {
			t.Fatalf("got %v, want %v", err, io.ErrClosedPipe)
		}
	}
}
