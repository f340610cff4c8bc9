#!/bin/sh
# Installs the driver of the browser tests, and Debian's Chromium and tmux where they are not on PATH.
set -eu
missing=
for program in chromium tmux; do
	command -v "$program" >/dev/null || missing="$missing $program"
done
if [ -n "$missing" ]; then
	sudo=$([ "$(id -u)" = 0 ] || echo sudo)
	$sudo apt-get update -qq
	$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends fonts-dejavu-core $missing
fi
cd "$(dirname "$0")/../../modules/web/page"
npm ci --include=dev --ignore-scripts --prefer-offline --no-audit --no-fund --loglevel error
