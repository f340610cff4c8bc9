#!/bin/sh
# Puts the SARIF 2.1.0 schema, as Microsoft's own package holds it, under sarif/ in the given folder,
# and downloads the public repositories that archcheck is tried on into Go's module cache.
set -eu
mkdir -p "$1/sarif"
cd "$1/sarif"
if [ ! -f schema.json ]; then
	tar -xzf "$(npm pack --silent @microsoft/jest-sarif@1.0.0-beta.0)" package/lib/schemas
	mv package/lib/schemas/sarif-2.1.0-rtm.5.json schema.json
fi
GOWORK=off go mod download -json github.com/caddyserver/caddy/v2@v2.11.9 github.com/cli/cli/v2@v2.63.0 >repositories.json
