//go:build !linux

package adapters

// watcher covers nothing here, so every folder is checked by its time.
type watcher struct{}

func (*watcher) add(string) bool                                     { return false }
func (*watcher) watches(string) bool                                 { return false }
func (*watcher) events() (changed, replaced []string, complete bool) { return nil, nil, true }
func (*watcher) close()                                              {}
