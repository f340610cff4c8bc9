#!/bin/sh
# Installs the MCP server that mcp_test.go configures into the given folder.
exec "$(dirname "$0")/../integration/setup-mcp.sh" "$1"
