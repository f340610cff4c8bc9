package domain_test

import (
	"testing"

	"github.com/lintel/lintel/modules/workspace/domain"
)

func TestRank(t *testing.T) {
	paths := []string{
		"modules/logging/filters.go", "modules/logging/filters_test.go", "modules/logging/filewriter.go", "logging.go",
		"caddytest/integration/caddyfile_adapt/log_filters.caddyfiletest", "caddytest/log_filter_with_others.caddyfiletest",
	}
	for query, want := range map[string]int{"logfilters": 0, "log/filters": 0, "filters": 0, "filterstest": 1, "logfilew": 2, "logging": 3, "log_filters": 4} {
		if got := domain.Rank(paths, query, 3); len(got) == 0 || got[0] != paths[want] {
			t.Errorf("%q gives %q, want %s first", query, got, paths[want])
		}
	}
}
