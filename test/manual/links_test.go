package manual_test

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lintel/lintel/test/manual"
	"github.com/lintel/lintel/test/programs"
)

func TestMain(m *testing.M) { programs.Main(m) }

func TestLinksResolve(t *testing.T) {
	for _, page := range manual.Pages(t) {
		if err := brokenLinks(page); err != nil {
			t.Errorf("%s:\n%v", page.Path, err)
		}
	}
}

func TestBrokenLinksAreFound(t *testing.T) {
	page := manual.Parse("page.md", []byte("# A `b`, c\n[ok](#a-b-c) [ok](manual.go) [x](#a) [x](gone.md)\n\n<img src=\"gone.png\">\n\n| a |\n|---|\n| [x](../../README.md#gone) |\n"))
	if got := fmt.Sprint(brokenLinks(page)); strings.Count(got, "the link") != 4 {
		t.Errorf("want four broken links, got:\n%s", got)
	}
}

func brokenLinks(page manual.Page) (broken error) {
	for _, link := range page.Links {
		if err := follow(page, link); err != nil {
			broken = errors.Join(broken, fmt.Errorf("the link %s is broken: %w", link, err))
		}
	}
	return broken
}

func follow(page manual.Page, link string) error {
	target, err := url.Parse(link)
	if err != nil || target.IsAbs() {
		return err
	}
	if target.Path != "" {
		path := filepath.Join(filepath.Dir(page.Path), target.Path)
		if _, err := os.Stat(path); err != nil || target.Fragment == "" {
			return err
		}
		source, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		page = manual.Parse(path, source)
	}
	if !page.Anchors[target.Fragment] {
		return errors.New("there is no such heading")
	}
	return nil
}
