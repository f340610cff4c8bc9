#!/bin/sh
# Installs MCP's reference server and its conformance suite under mcp/ in the given folder, and links
# mcp/node to Node.js 22 or later, which the suite needs.
set -eu
mkdir -p "$1/mcp"
cd "$1/mcp"
if [ ! -x node ]; then
	if node -e 'process.exit(parseInt(process.versions.node) < 22 ? 1 : 0)'; then
		ln -sf "$(command -v node)" node
	else
		micromamba create --yes --quiet --prefix "$PWD/nodejs" --channel conda-forge nodejs=22
		ln -sf nodejs/bin/node node
	fi
fi
[ -x node_modules/.bin/conformance ] ||
	npm install --loglevel error --prefix . @modelcontextprotocol/server-everything@2026.8.31 @modelcontextprotocol/conformance@0.1.16
