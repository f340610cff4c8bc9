#!/bin/sh
# Installs the driver of the browser tests, and Debian's Chromium unless one is on PATH.
set -eu
command -v chromium >/dev/null || { apt-get update -qq && apt-get install -y -qq --no-install-recommends chromium fonts-dejavu-core; }
cd "$(dirname "$0")/../../modules/web/page"
npm ci --include=dev --ignore-scripts --prefer-offline --no-audit --no-fund --loglevel error
