//go:build !linux && !darwin

package adapters

import "os"

func copyAttributes(*os.File, string) error { return nil }
