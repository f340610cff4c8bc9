package adapters

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	sandbox "github.com/lintel/lintel/modules/sandbox/contract"
	"github.com/lintel/lintel/modules/sandbox/domain"
)

// arrange turns the keeper's fresh mount namespace into the command's view: all read-only, with
// the rules mounted on top. Unlike Landlock, this also guards modes, owners and times.
func arrange(rules domain.Rules) error {
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return fmt.Errorf("make the mounts private: %w", err)
	}
	// Sources are taken first, while they are still writable and in sight.
	trees := make([]int, len(rules))
	for i, rule := range rules {
		tree, err := treeFor(rule)
		if trees[i] = tree; rule.Access != sandbox.Hidden && departed(rule.Path, err) {
			continue
		}
		if err != nil {
			return fmt.Errorf("prepare %s: %w", rule.Path, err)
		}
		defer unix.Close(tree)
	}
	if err := unix.MountSetattr(unix.AT_FDCWD, "/", unix.AT_RECURSIVE, &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY}); err != nil {
		return fmt.Errorf("make the file system read-only: %w", err)
	}
	for i, rule := range rules {
		if trees[i] < 0 {
			continue
		}
		err := attach(trees[i], rule.Path)
		if rule.Access != sandbox.Hidden && departed(rule.Path, err) {
			continue
		}
		if errors.Is(err, unix.ENOENT) && !rule.Loose && makeMountPoint(trees[i], rule.Path) == nil {
			err = attach(trees[i], rule.Path)
		}
		if err != nil {
			return fmt.Errorf("mount %s: %w", rule.Path, err)
		}
	}
	for i, rule := range rules {
		if rule.Access == sandbox.Hidden {
			if err := restrictTree(trees[i], 0, unix.MOUNT_ATTR_RDONLY|unix.MOUNT_ATTR_NODEV); err != nil {
				return fmt.Errorf("hide %s: %w", rule.Path, err)
			}
		}
	}
	if err := unix.Mount("proc", "/proc", "proc", unix.MS_RDONLY|unix.MS_NOSUID|unix.MS_NODEV|unix.MS_NOEXEC, ""); err != nil {
		return fmt.Errorf("mount /proc: %w", err)
	}
	return nil
}

// departed tells that a path belonged to another worktree of the repository, which has been removed since.
func departed(path string, err error) bool {
	return errors.Is(err, unix.ENOENT) && strings.Contains(path, ".git/worktrees/")
}

// makeMountPoint is for what is in sight inside a hidden folder.
func makeMountPoint(tree int, path string) error {
	var info unix.Stat_t
	if err := unix.Fstat(tree, &info); err != nil {
		return err
	}
	if info.Mode&unix.S_IFMT == unix.S_IFDIR {
		return os.MkdirAll(path, 0o755)
	}
	return errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), unix.Mknod(path, unix.S_IFREG, 0))
}

// treeFor makes the detached mount that carries out a rule. A hidden folder is an empty one. A
// hidden file is a device that cannot be opened: git would commit an empty file, but never a device.
func treeFor(rule domain.Rule) (int, error) {
	if rule.Access == sandbox.Hidden {
		if info, err := os.Lstat(rule.Path); err == nil && info.IsDir() {
			return emptyTree()
		}
		return cloneTree("/dev/null")
	}
	tree, err := cloneTree(cmp.Or(rule.Source, rule.Path))
	if err == nil && rule.Access == sandbox.Readable {
		err = restrictTree(tree, unix.AT_RECURSIVE, unix.MOUNT_ATTR_RDONLY)
	}
	return tree, err
}

func restrictTree(tree int, flags uint, attributes uint64) error {
	return unix.MountSetattr(tree, "", flags|unix.AT_EMPTY_PATH, &unix.MountAttr{Attr_set: attributes})
}

func emptyTree() (int, error) {
	fs, err := unix.Fsopen("tmpfs", unix.FSOPEN_CLOEXEC)
	if err != nil {
		return -1, err
	}
	defer unix.Close(fs)
	if err := unix.FsconfigSetString(fs, "mode", "111"); err != nil {
		return -1, err
	}
	if err := unix.FsconfigCreate(fs); err != nil {
		return -1, err
	}
	return unix.Fsmount(fs, unix.FSMOUNT_CLOEXEC, 0)
}

func cloneTree(path string) (int, error) {
	fd, err := locate(path)
	if err != nil {
		return -1, err
	}
	defer unix.Close(fd)
	return unix.OpenTree(fd, "", unix.OPEN_TREE_CLONE|unix.OPEN_TREE_CLOEXEC|unix.AT_RECURSIVE|unix.AT_EMPTY_PATH)
}

func attach(tree int, path string) error {
	fd, err := locate(path)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	return unix.MoveMount(tree, "", fd, "", unix.MOVE_MOUNT_F_EMPTY_PATH|unix.MOVE_MOUNT_T_EMPTY_PATH)
}

// locate follows no link, since a running command could swap one in to redirect a mount.
func locate(path string) (int, error) {
	return unix.Openat2(unix.AT_FDCWD, path, &unix.OpenHow{
		Flags: unix.O_PATH | unix.O_NOFOLLOW | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_SYMLINKS,
	})
}
