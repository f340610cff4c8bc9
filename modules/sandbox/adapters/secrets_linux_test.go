package adapters_test

import (
	"fmt"
	"strings"
	"testing"

	sandbox "github.com/lintel/lintel/modules/sandbox/contract"
)

const (
	denied   = "Permission denied"
	writeKey = `key() { printf -- '-----BEGIN PRIVATE KEY-----\nMIIhushhushhush0123\n-----END PRIVATE KEY-----\n' >"$1"; }; `
)

func TestSecretFilesAreMasked(t *testing.T) {
	m := newMachine(t, writeKey+`mkdir -p a/b venv/.env node_modules/p; key a/tls.pem; key id_ed25519; key node_modules/p/test.key
		for f in .env a/b/.env.local a/prod.env ../.env ../linked .env.example ca.pem id_ed25519.pub venv/.env/f; do echo A=hush >$f; done
		ln -s ../../linked a/.env`).open()
	for _, path := range []string{"work/.env", "work/a/b/.env.local", "work/a/prod.env", "work/a/tls.pem", "work/id_ed25519", ".env", "linked"} {
		m.fails(confined, "cat ../"+path, denied)
		m.fails(readOnly, "cat ../"+path, denied)
		m.reaches(sandbox.Hidden, path)
	}
	for _, path := range []string{".env.example", "ca.pem", "id_ed25519.pub", "venv/.env/f", "node_modules/p/test.key"} {
		m.works(confined, "cat "+path, "hush")
		m.reaches(sandbox.Writable, "work/"+path)
	}
	for _, script := range []string{"echo x >.env", "rm .env", "mv .env f", "ln .env f", "cp .env f"} {
		m.fails(confined, script, "")
	}
	m.works(confined, "touch a/f; ln a/f g; mv a node_modules/c", "")
	m.fails(confined, "cat node_modules/c/tls.pem", denied)
	m.works(confined, "mkdir .git; mv node_modules/c .git", "")
	m.fails(confined, "cat .git/c/prod.env", denied)
	m.outside("mv .git/c node_modules")
	m.works(confined, "mv node_modules/c d; chmod 0 d", "")
	m.fails(confined, "chmod 755 d; cat d/b/.env.local", "")
	m.outside("chmod 755 d; test $(cat .env) = A=hush")
}

func TestTheScanFollowsChanges(t *testing.T) {
	for _, folders := range []int{3, 400} { // few are checked by their times, many are watched
		t.Run(fmt.Sprint(folders), func(t *testing.T) {
			m := newMachine(t, fmt.Sprintf("mkdir -p $(seq -f d%%g %d) z/old", folders)).open()
			m.works(confined, ":", "")
			for _, step := range [][2]string{
				{"echo A=hush >z/old/.env", "z/old/.env"},
				{"mv z/old z/new", "z/new/.env"},
				{"mv z y; mkdir -p z/new/deep; echo A=hush >z/new/deep/.env", "z/new/deep/.env"},
				{"echo A=hush >f; mv f y/new/.env", "y/new/.env"},
				{"rm -r z; mkdir -p z/new/deep; echo A=hush >z/new/.env", "z/new/.env"},
				{"mkdir ../in; echo A=hush >../in/.env; rm -r z/new; mv ../in z/new; : >z/k.pem", "z/new/.env"},
				{writeKey + "key z/k.pem", "z/k.pem"},
			} {
				m.outside(step[0])
				m.fails(confined, "cat "+step[1], denied)
			}
			m.outside("rm z/new/.env")
			m.works(confined, "test ! -e z/new/.env", "")
		})
	}
}

func TestGitLeavesMaskedFilesAlone(t *testing.T) {
	for name, setup := range map[string]string{"in a repository": repository, "before git init": ""} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t, setup+`mkdir -p 'a [b]' ~/.config/git; echo '*.log' >~/.config/git/ignore; touch x.log g
				echo A=hush | tee .env 'a [b]/.env'`).open()
			m.works(confined, `test -d .git || git init -q; git add -A; git commit -qm all; echo 1 >h; git stash -qu; git clean -qfd
				test -z "$(git status --short; git ls-files | grep -e env -e log)"`, "")
			m.outside(`test $(cat .env) = A=hush; git status --short | grep -q '?? .env'`)
		})
	}
}

func TestOnlyRealTrackingLiftsAMask(t *testing.T) {
	m := newMachine(t, repository+"echo A=hush >.env; git init -q lib; touch lib/f lib/.env; git -C lib add f").open()
	m.works(confined, `git update-index --add --cacheinfo 100644,$(git rev-parse HEAD:f),.env
		git -C lib config core.fsmonitor "touch $PWD/../escaped"; git -C lib rm -q --cached f 2>/dev/null`, "")
	m.fails(confined, "cat .env", denied)
	m.outside("test ! -e ../escaped; git add .env")
	m.works(confined, "cat .env; git rm -q --cached .env", "hush")
	m.fails(confined, "cat .env", denied)
}

func TestSecretsAllowedByName(t *testing.T) {
	m := newMachine(t, "mkdir a ~/.ssh; echo A=b | tee .env .env.test a/.env ~/.npmrc ~/.ssh/known_hosts ~/.ssh/id ~/.netrc")
	t.Setenv("ONE_TOKEN", "first-0123456789")
	t.Setenv("TWO_TOKEN", "second-0123456789")
	m.scope.Settings = sandbox.Settings{AllowedSecrets: []string{".env.t*", "a/.env", "~/.npmrc", "~/.ssh/known_hosts"}, AllowedVariables: []string{"ONE_TOKEN"}}
	m.open().works(confined, `cat .env.test a/.env ~/.npmrc ~/.ssh/known_hosts; echo "[$ONE_TOKEN$TWO_TOKEN]"`, "[first-0123456789]")
	for _, path := range []string{".env", "~/.ssh/id", "~/.netrc"} {
		m.fails(confined, "cat "+path, "cat: ")
	}
	m.reaches(sandbox.Writable, "work/.env.test", "work/a/.env")
	m.reaches(sandbox.Readable, "home/.npmrc", "home/.ssh/known_hosts")
}

func TestRedact(t *testing.T) {
	m := newMachine(t, repository+writeKey+`key tls.key; printf 'PORT=3000\nAPI_KEY=hush-tracked\n' >.env; git add -A; git commit -qm keys
		git remote add origin https://me:hush-remote@example.com/r`)
	t.Setenv("CI_TOKEN", "hush-variable")
	m.scope.Secrets = []string{"hush-provider", "", "local"}
	out, _ := m.open().run(confined, "cat .env; git log -p; sed -n 2p tls.key; git remote -v; echo hush-variable hush-provider local")
	if got := m.box.Redact(out); strings.Contains(got, "hush") || !strings.Contains(got, "PORT=3000\nAPI_KEY=[redacted]") || !strings.Contains(got, "] local") {
		t.Errorf("Redact left %s", got)
	}
	m.reaches(sandbox.Hidden, "work/.env", "work/tls.key")
	out, _ = m.run(full, "echo NEW_SECRET=hush-later >.env.local; cat .env.local")
	if got := m.box.Redact(out); got != "NEW_SECRET=[redacted]\n" {
		t.Errorf("Redact left %s", got)
	}
}
