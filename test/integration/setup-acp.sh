#!/bin/sh
# Installs the official TypeScript SDK of the Agent Client Protocol under acp/ in the given folder.
set -eu
tools=$1
[ ! -d "$tools/acp/node_modules/@agentclientprotocol/sdk" ] || exit 0
mkdir -p "$tools/acp"
npm install --loglevel error --prefix "$tools/acp" @agentclientprotocol/sdk@2.14.0
