#!/bin/sh
# Installs go-arch-lint in the given folder, and puts the trees that both checkers are run on under
# trees/ there. For the rules that need types, it downloads caddy's dependencies, and those of moby's
# that its contracts use.
set -eu
tools=$1
mkdir -p "$tools/bin" "$tools/trees"
cd "$tools/trees"
export GOWORK=off GOFLAGS=
[ -x "$tools/bin/go-arch-lint" ] || GOBIN="$tools/bin" go install github.com/fe3dback/go-arch-lint@v1.13.0

copy() {
	rm -rf "$1.part"
	cp -RL "$2" "$1.part"
	chmod -R u+w "$1.part"
	mv "$1.part" "$1"
}
download() {
	go mod download "$2"
	copy "$1" "$(go env GOMODCACHE)/$2"
}
[ -d caddy ] || download caddy github.com/caddyserver/caddy/v2@v2.11.9
[ -d moby ] || download moby github.com/moby/moby/v2@v2.0.0-beta.28
[ -d cmd ] || copy cmd "$(go env GOROOT)/src/cmd"
go -C caddy mod download
go -C moby list -find google.golang.org/grpc github.com/containerd/containerd/v2/core/remotes/docker github.com/distribution/reference \
	github.com/moby/moby/api/types/network github.com/moby/sys/user github.com/opencontainers/go-digest \
	github.com/opencontainers/image-spec/specs-go/v1 github.com/opencontainers/runtime-spec/specs-go \
	github.com/vbatts/tar-split/tar/storage github.com/vishvananda/netlink >/dev/null
