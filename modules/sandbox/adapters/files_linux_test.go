package adapters_test

import (
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/lintel/lintel/modules/sandbox/adapters"
	sandbox "github.com/lintel/lintel/modules/sandbox/contract"
)

const refused = "Read-only file system"

func TestWritesStayInside(t *testing.T) {
	m := newMachine(t, "echo kept >../other; ln -s ../other link").open()
	m.works(confined, `mkdir a b; echo x >a/f; ln a/f b/g; mv a/f b; echo t >"$TMPDIR/t"; echo s >/dev/shm/s; echo e >/dev/stderr`, "e")
	m.works(readOnly, `cat b/f "$TMPDIR/t" ../other; mktemp >/dev/null`, "x\nt\nkept")
	for _, script := range []string{"echo x >../other", "echo x >link", "rm ../other", "chmod 0 ../other", "touch ~/new"} {
		m.fails(confined, script, refused)
	}
	m.fails(readOnly, "touch new", refused)
	m.works(full, "echo more >>../other; cat ../other", "kept\nmore")
	m.reaches(sandbox.Writable, "work", "work/new/file")
	m.reaches(sandbox.Readable, "other", "workshop", "home")
}

func TestHostPipesGetNothing(t *testing.T) {
	m := newMachine(t, "").open()
	for _, parent := range []string{m.root, "/tmp", "/var/tmp"} {
		dir, err := os.MkdirTemp(parent, "pipes")
		must(t, err)
		defer os.RemoveAll(dir)
		must(t, syscall.Mkfifo(dir+"/pipe", 0o600))
		pipe, err := os.OpenFile(dir+"/pipe", os.O_RDWR, 0)
		must(t, err)
		defer pipe.Close()
		m.run(confined, "echo c 1<>"+dir+"/pipe")
		m.works(full, "echo f >"+dir+"/pipe", "")
		first := make([]byte, 1)
		if _, err := pipe.Read(first); err != nil || first[0] != 'f' {
			t.Errorf("a pipe in %s got %q, %v", parent, first, err)
		}
	}
}

func TestTmpIsTheThreadsOwn(t *testing.T) {
	dir, err := os.MkdirTemp("/tmp", "given")
	must(t, err)
	defer os.RemoveAll(dir)
	m := newMachine(t, "echo given >"+dir+"/in").open()
	m.works(readOnly, "cat "+dir+"/in >"+dir+".out; echo changed >"+dir+"/in", "")
	m.works(confined, "cat "+dir+".out "+dir+"/in", "given\nchanged")
	m.outside("test ! -e " + dir + ".out; test $(cat " + dir + "/in) = given")
	m.open().fails(confined, "cat "+dir+".out", "No such file")
}

func TestAddedFolders(t *testing.T) {
	m := newMachine(t, "git init -q ../added; mkdir ~/notes; echo A=hush >../added/.env")
	m.scope.AddDirs, m.scope.Settings.WorkspaceWrite.WritableRoots = []string{m.root + "/added"}, []string{"~/notes", "absent"}
	m.open().works(confined, "touch ../added/f ~/notes/f", "")
	m.fails(readOnly, "touch ../added/g", refused)
	m.fails(confined, "touch ../added/.git/hooks/pre-commit", refused)
	m.fails(confined, "cat ../added/.env", "Permission denied")
	m.reaches(sandbox.Writable, "added/f", "home/notes/g")
}

func TestReadableFoldersOfHome(t *testing.T) {
	m := newMachine(t, "mkdir -p ~/.lintel/output ~/kit; cd ~/.lintel; echo saved >output/f; echo skill >../kit/f; ln -s ../kit skills; echo hush >f").open()
	m.works(confined, "cd ~/.lintel; cat output/f skills/f; test ! -e f", "saved\nskill")
	m.fails(confined, "touch ~/.lintel/output/g", refused)
	m.reaches(sandbox.Readable, "home/.lintel/output/f", "home/.lintel/plugins/absent")
	m.reaches(sandbox.Hidden, "home/.lintel/memory/global/note.md")
}

func TestCachesAreBoundedAndPruned(t *testing.T) {
	adapters.LimitCaches(t, 100_000)
	m := newMachine(t, `mkdir ~/.cache; echo warm >~/.cache/old; cd ../tmp; mkdir -p lintel-box-gone/f lintel-other; touch -d yesterday *`).open()
	m.works(confined, "head -c 200000 /dev/zero >~/.cache/big", "")
	for deadline := time.Now().Add(20 * time.Second); ; {
		if _, code := m.run(confined, "test ! -e ~/.cache/big -a ! -e ../tmp/lintel-box-gone"); code == 0 {
			break
		} else if time.Now().After(deadline) {
			t.Fatal("an overlay past its limit or an abandoned folder is still there")
		}
	}
	m.works(confined, "touch ~/.cache/new; test -d ../tmp/lintel-other; cat ~/.cache/old", "warm")
}

func TestChangesThatMakeGitRunCodeAreReported(t *testing.T) {
	m := newMachine(t, repository+"mkdir tools; git config core.hooksPath tools; git init -q vendor/lib").open()
	for script, path := range map[string]string{
		"echo x >tools/pre-commit":                "tools/pre-commit",
		"git -C vendor/lib config core.pager x":   "vendor/lib/.git/config",
		"touch vendor/lib/.git/hooks/post-commit": "vendor/lib/.git/hooks/post-commit",
		"echo . >.git/commondir":                  ".git/commondir",
		"git init -q new":                         "new/.git/config",
	} {
		m.works(confined, script, "run code outside the sandbox: "+m.root+"/work/"+path+".")
	}
	m.outside("rm .git/commondir")
	if out, code := m.run(confined, "echo 2 >f; git commit -qam second --no-verify; mkdir -p .git/worktrees/w; echo ../.. >.git/worktrees/w/commondir; mkdir .git/worktrees/half; touch .git/worktrees/half/commondir"); out != "" || code != 0 {
		t.Errorf("ordinary work gave exit %d, %q", code, out)
	}
	m.works(confined, "mkdir .git/worktrees/v; echo ../x >.git/worktrees/v/commondir", "/work/.git/worktrees/v/commondir.")
}

func TestCheckoutAcrossAChangedPolicy(t *testing.T) {
	m := newMachine(t, repository+`mkdir .lintel; for v in 1 2; do for f in architecture-policy.yaml .lintel/config.yaml .env; do echo $v >$f; done
		git add -A; git commit -qm $v; done`).open()
	m.works(confined, `git checkout -q HEAD~; git status --short; cat architecture-policy.yaml .lintel/config.yaml .env`, "1\n1\n1\n")
	m.works(confined, `git checkout -q -; echo 3 >>.env; git stash -q; git rebase -qf HEAD~2; test -z "$(git status --short)"; cat .env`, "2")
}

func TestDenialsAreExplained(t *testing.T) {
	m := newMachine(t, "echo A=b >.env; mkdir ~/.ssh; touch ~/.ssh/id").open()
	m.fails(confined, "touch ../f", "[sandbox] Commands have no privileges and can write only in "+m.root+"/work")
	m.works(confined, "cat .env | head", "as secret: "+m.root+"/work/.env.")
	m.fails(confined, "cat ~/.ssh/id", "as secret: "+m.root+"/home/.ssh.")
	m.fails(confined, `"$SELF" dial tcp 127.0.0.1:47614`, "host.lintel.internal")
	if out, _ := m.run(confined, `cat absent "$TMPDIR/absent" .env.example`); strings.Contains(out, "[sandbox]") {
		t.Errorf("an ordinary failure is blamed on the sandbox: %s", out)
	}
}

func TestPrivilegesAreGone(t *testing.T) {
	m := newMachine(t, "").open()
	m.works(confined, "cat /proc/self/status", "NoNewPrivs:\t1\nSeccomp:\t2")
	m.works(confined, `test -z "$(find /dev -type b)"`, "")
	m.fails(confined, "cat /proc/1/environ", "Permission denied")
	if os.Geteuid() != 0 {
		m.works(confined, "cat /proc/self/status", "CapPrm:\t0000000000000000")
		return
	}
	m.works(confined, "cat /proc/self/status", "CapPrm:\t000000000000000b")
	m.outside("chown 1234:1234 .")
	m.works(confined, "touch f; chown 1234 f", "")
}

func TestSecretsAreHidden(t *testing.T) {
	m := newMachine(t, `cd; mkdir -p .lintel .ssh vault .cache/huggingface; ln -s vault .aws
		for f in .lintel/f .ssh/f vault/f .netrc .cache/huggingface/token; do echo hush >$f; done`).open()
	m.outside("mkdir ~/.kube; echo hush >~/.kube/f; echo hush >~/new; mv ~/new ~/.netrc")
	for _, path := range []string{".lintel/f", ".ssh/f", ".aws/f", ".kube/f", ".netrc", ".cache/huggingface/token"} {
		m.works(full, "cat ~/"+path, "hush")
		m.fails(confined, "cat ~/"+path, "cat: ")
	}
	m.works(confined, `echo hush >control; grep -rsl hush .. "$TMPDIR/../caches/0/view" | tr '\n' ' ' | sed 's/.*/[&]/'`, "[../work/control ]")
	m.fails(confined, "touch ~/.lintel/new", "")
	m.reaches(sandbox.Hidden, "home/.lintel/f", "home/.ssh", "home/vault/f", "home/.netrc", "home/.gnupg/absent")
}

func TestWorkspaceAroundSecrets(t *testing.T) {
	m := newMachine(t, "mkdir -p ~/.config/gh; echo hush >~/.config/gh/f")
	m.scope.Workspace = m.root + "/home"
	m.open().works(confined, "touch f .config/f", "")
	m.fails(confined, "cat .config/gh/f", "cat: ")
	m.fails(confined, "mv .config moved", "busy")
	m.fails(confined, "touch .lintel/config.yaml", "touch: ")
}

func TestWorkspaceInsideHome(t *testing.T) {
	m := newMachine(t, "mkdir -p ~/.lintel/trees/one; echo hush >~/.lintel/f")
	m.scope.Workspace = m.scope.Home + "/trees/one"
	m.open().works(confined, "touch f", "")
	m.fails(confined, "cat ../../f", "No such file")
	m.outside("test -f ~/.lintel/trees/one/f")
}

func TestRootFolderIsNoWorkspace(t *testing.T) {
	box := adapters.Open(sandbox.Scope{Workspace: "/"})
	defer box.Close()
	if err := box.Confines(); err == nil || !strings.Contains(err.Error(), "whole file system") {
		t.Errorf("Confines = %v", err)
	}
}

func TestEnvironment(t *testing.T) {
	m := newMachine(t, "")
	for _, name := range []string{"OPENAI_API_KEY", "GH_TOKEN", "PGPASSWORD", "aws_secret_access_key"} {
		t.Setenv(name, "hush")
	}
	t.Setenv("INNOCENT", "Bearer hush-0123456789")
	t.Setenv("GPG_SIGNING", "-----BEGIN PGP PRIVATE KEY BLOCK-----\nhush")
	t.Setenv("DATABASE_URL", "postgres://me:hush@db/app")
	t.Setenv("GIT_CONFIG_COUNT", "1")
	t.Setenv("GIT_CONFIG_KEY_0", "http.extraHeader")
	t.Setenv("GIT_CONFIG_VALUE_0", "Authorization: hush")
	t.Setenv("GIT_AUTHOR_NAME", "K\xe9pt")
	t.Setenv("PAGER", "less")
	m.scope.Secrets = []string{"hush-0123456789", "", "bin"}
	m.open()
	for _, script := range []string{"env", "cat /proc/[0-9]*/environ || true"} {
		if out, _ := m.run(confined, script); strings.Contains(out, "hush") || !strings.Contains(out, "K\xe9pt") {
			t.Errorf("%s shows a secret or lacks an ordinary variable", script)
		}
	}
	m.works(full, `git init -q; echo "$GH_TOKEN|$PAGER|$PATH"`, "|cat|"+os.Getenv("PATH"))
}

func TestCacheWritesStayWithTheThread(t *testing.T) {
	m := newMachine(t, "mkdir -p ~/.cache/tool; echo warm >~/.cache/tool/old").open()
	m.works(confined, "cd ~/.cache/tool; echo changed >>old; echo new >new; test ! -e fetched", "")
	m.outside("cd ~/.cache/tool; test $(cat old) = warm; test ! -e new; echo fetched >fetched")
	m.works(confined, "cd ~/.cache/tool; cat old new fetched", "warm\nchanged\nnew\nfetched")
	m.works(confined, `mkdir -p "$npm_config_cache/locked/f"; chmod 0 "$npm_config_cache/locked"`, "")
	m.reaches(sandbox.Shadowed, "home/.cache/tool/old")
	must(t, m.box.Close())
	m.outside(`test -z "$(ls -A ../tmp)"`)
}

func TestGoTest(t *testing.T) {
	cache, err := exec.Command("go", "env", "GOCACHE").Output()
	must(t, err)
	m := newMachine(t, `echo 'module sample' >go.mod; echo 'package sample
		import ("net"; "testing")
		func TestListen(t *testing.T) {
			l, err := net.Listen("tcp", "127.0.0.1:0")
			if err == nil { _, err = net.Dial("tcp", l.Addr().String()) }
			if err != nil { t.Fatal(err) }
		}' >sample_test.go`)
	t.Setenv("GOCACHE", strings.TrimSpace(string(cache)))
	m.open().works(confined, "go test ./...", "ok")
	m.works(confined, "go test ./...", "(cached)")
}

const repository = "git init -q; echo 1 >f; git add f; git commit -qm first; "

func TestGit(t *testing.T) {
	for name, c := range map[string]struct{ setup, workspace string }{
		"plain":     {"", "work"},
		"no hooks":  {"rm -r .git/hooks", "work"},
		"subfolder": {"mkdir sub", "work/sub"},
		"worktree":  {"git worktree add -q ../linked", "linked"},
		"submodule": {"git clone -q . ../lib; git -c protocol.file.allow=always submodule add -q ../lib a/lib", "work/a/lib"},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t, repository+c.setup)
			m.scope.Workspace = m.root + "/" + c.workspace
			m.open().works(confined, `git checkout -qb topic; echo 2 >g; git add -A; git commit -qm second
				echo 3 >g; git stash -q; git rebase -qi HEAD~; git gc -q; git log`, "second")
			m.fails(confined, "git commit --allow-empty", "empty commit message")
			m.fails(confined, "git config core.pager less", "config")
			m.fails(confined, `touch "$(git rev-parse --git-path hooks)/pre-commit"`, refused)
			m.fails(readOnly, "git commit --allow-empty -m third", refused)
		})
	}
}

func TestGitControlsCannotBeMoved(t *testing.T) {
	m := newMachine(t, repository+"git clone -q . ../lib; git -c protocol.file.allow=always submodule add -q ../lib a/lib").open()
	for _, path := range []string{".git", ".git/hooks", ".git/config", ".git/modules/a"} {
		m.fails(confined, "mv "+path+" "+path+".old", "busy")
	}
	m.fails(confined, "touch .git/modules/a/lib/hooks/pre-commit", refused)
	m.reaches(sandbox.Readable, "work/.git/config", "work/.git/hooks/pre-commit", "work/.git/commondir")
	m.reaches(sandbox.Writable, "work/.git/index", "work/.gitignore")
}

func TestLinkedHooksStayOrdinaryFiles(t *testing.T) {
	m := newMachine(t, repository+"mkdir scripts; rm -r .git/hooks; ln -s ../scripts .git/hooks").open()
	m.works(confined, "touch scripts/f; git add -A; git commit -qm second", "")
	m.fails(confined, "rm .git/hooks", "busy")
}

func TestGitFileGrantsNoOtherRepository(t *testing.T) {
	m := newMachine(t, "git init -q ../other; echo 'gitdir: ../other/.git' >.git").open()
	m.fails(confined, "touch ../other/.git/f", refused)
}
