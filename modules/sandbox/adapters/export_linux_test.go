package adapters

import "testing"

// LimitLandlock makes the kernel seem no newer than the given version of Landlock.
func LimitLandlock(t *testing.T, version int) {
	actual := landlockVersion
	landlockVersion = func() int { return min(version, actual()) }
	t.Cleanup(func() { landlockVersion = actual })
}

// GuardsUnixSockets reports whether commands may have Unix sockets on this kernel.
func GuardsUnixSockets() bool { return landlockVersion() >= landlockUnixSockets }
