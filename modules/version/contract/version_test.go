package version_test

import (
	"runtime/debug"
	"testing"

	version "github.com/lintel/lintel/modules/version/contract"
)

func TestEachWayToBuild(t *testing.T) {
	const (
		own      = "mod\tgithub.com/lintel/lintel\t"
		revision = "build\tvcs.revision=0123456789abcdef0123456789abcdef01234567\n"
	)
	for stamp, want := range map[string]string{
		own + "v0.1.0\t\n" + revision:                                     "0.1.0 (commit 0123456789ab)",
		own + "v0.1.1-0.20270102115200-0123456789ab+dirty\t\n" + revision: "0.1.1-0.20270102115200-0123456789ab+dirty (commit 0123456789ab)",
		own + "v0.1.0\th1:x=\n":                                           "0.1.0",
		own + "v0.2.0-rc.1\th1:x=\n":                                      "0.2.0-rc.1",
		own + "v0.0.0-20270102115200-0123456789ab\th1:x=\n":               "0.0.0-20270102115200-0123456789ab (commit 0123456789ab)",
		own + "(devel)\t\n" + revision:                                    "devel (commit 0123456789ab)",
		own + "(devel)\t\n":                                               "devel",
		"":                                                                "devel",
		"mod\texample.com/bot\tv3.0.0\t\ndep\tgithub.com/lintel/lintel\tv0.1.0\th1:x=\n" + revision: "0.1.0",
	} {
		info, err := debug.ParseBuildInfo(stamp)
		if err != nil {
			t.Fatal(err)
		}
		if got := version.Of(info).String(); got != want {
			t.Errorf("%q gives %q, want %q", stamp, got, want)
		}
	}
}
