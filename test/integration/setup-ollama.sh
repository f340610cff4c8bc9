#!/bin/sh
# Installs Ollama under ollama/ in the given folder. Its model is the one that setup-llama.sh makes.
set -eu
[ -x "$1/ollama/bin/ollama" ] || micromamba create --yes --quiet --prefix "$1/ollama" --channel conda-forge 'ollama=0.24.0=cpu*'
