#!/bin/sh
# Installs MCP's reference server and its conformance suite under mcp/ in the given folder.
set -eu
[ ! -x "$1/mcp/node_modules/.bin/conformance" ] || exit 0
mkdir -p "$1/mcp"
npm install --loglevel error --prefix "$1/mcp" @modelcontextprotocol/server-everything@2026.8.31 @modelcontextprotocol/conformance@0.1.16
