#!/bin/sh
# Links the ripgrep that comes with Codex CLI, which is what that agent searches with, as bin/rg.
set -eu
ln -sf "$(find "$1/codex" -type f -name rg | head -n 1)" "$1/bin/rg"
