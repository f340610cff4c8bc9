// Shop places one order: shop CUSTOMER SKU=QUANTITY...
package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	billingadapters "example.com/shop/billing/adapters"
	inventoryapp "example.com/shop/inventory/app"
	inventory "example.com/shop/inventory/contract"
	ordersadapters "example.com/shop/orders/adapters"
	ordersapp "example.com/shop/orders/app"
	orders "example.com/shop/orders/contract"
)

func main() {
	if err := run(os.Args[1:], os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "shop:", err)
		os.Exit(1)
	}
}

func run(args []string, out io.Writer) error {
	if len(args) < 2 {
		return errors.New("usage: shop CUSTOMER SKU=QUANTITY [SKU=QUANTITY ...]")
	}
	basket := orders.Basket{}
	for _, arg := range args[1:] {
		sku, count, _ := strings.Cut(arg, "=")
		quantity, err := strconv.ParseUint(count, 10, 16)
		if err != nil {
			return fmt.Errorf("%q is not SKU=QUANTITY", arg)
		}
		basket[sku] += int(quantity)
	}
	receipt, err := newCheckout(out).Place(args[0], basket)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(out, "order %d: %s\n", receipt.Number, receipt.Total)
	return err
}

func newCheckout(ledger io.Writer) orders.Checkout {
	return ordersapp.Checkout{
		Stock: inventoryapp.New(map[string]inventory.Product{
			"tea":    {PriceCents: 450, Available: 40},
			"mug":    {PriceCents: 1200, Available: 5},
			"kettle": {PriceCents: 6000, Available: 2},
		}),
		Charger: billingadapters.Ledger{Out: ledger},
		Store:   &ordersadapters.MemoryStore{},
	}
}
