//go:build integration

package integration

import (
	"testing"

	"github.com/lintel/lintel/test/programs"
)

func TestMain(m *testing.M) { programs.Main(m) }
