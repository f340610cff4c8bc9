package adapters

import "testing"

func TestWindowsPaths(t *testing.T) {
	t.Setenv("USERPROFILE", `C:\Users\me`)
	for path, want := range map[string]string{`a\b`: `D:\work\a\b`, `\a`: `D:\a`, "/a": `D:\a`, `~\a`: `C:\Users\me\a`, "C:/a": `C:\a`} {
		if got := absolute(`D:\work`, path); got != want {
			t.Errorf("%s is %s, want %s", path, got, want)
		}
	}
}
