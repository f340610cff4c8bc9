#!/bin/sh
# Installs Codex CLI and its TypeScript SDK under codex/ in the given folder, and links its native
# program as bin/codex, so that no measurement includes the start of Node.js.
set -eu
tools=$1
[ ! -x "$tools/bin/codex" ] || exit 0
mkdir -p "$tools/bin" "$tools/codex"
npm install --loglevel error --prefix "$tools/codex" @openai/codex@0.177.4 @openai/codex-sdk@0.169.0
ln -sf "$tools"/codex/node_modules/@openai/codex-*/vendor/*/bin/codex "$tools/bin/codex"
