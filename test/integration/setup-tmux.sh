#!/bin/sh
# Installs tmux, in which the TUI's tests and benchmarks run the program, unless the machine has it.
set -eu
command -v tmux >/dev/null || { apt-get update -qq && apt-get install -y -qq tmux; }
