#!/bin/sh
# Installs into the given folder whatever llama_test.go still lacks: bin/llama-server and
# smollm2.gguf. Run the test with LINTEL_TEST_TOOLS set to that folder.
set -eu

if [ $# -ne 1 ]; then
	echo "usage: $0 FOLDER" >&2
	exit 2
fi
here=$(cd "$(dirname "$0")" && pwd)
mkdir -p "$1/bin"
tools=$(cd "$1" && pwd)

if [ ! -x "$tools/bin/llama-server" ]; then
	if ! server=$(command -v llama-server); then
		if ! command -v micromamba >/dev/null; then
			echo "$0: put llama-server on PATH, or micromamba to install it with" >&2
			exit 1
		fi
		rm -rf "$tools/llama"
		micromamba create --yes --quiet --prefix "$tools/llama" --channel conda-forge llama.cpp
		server=$tools/llama/bin/llama-server
	fi
	ln -sf "$server" "$tools/bin/llama-server"
fi

if [ ! -f "$tools/smollm2.gguf" ]; then
	work=$(mktemp -d "$tools/convert.XXXXXX")
	trap 'rm -rf "$work"' EXIT
	python3 -m venv "$work/venv"
	"$work/venv/bin/pip" install --quiet --disable-pip-version-check gguf==0.19.0 huggingface_hub numpy
	"$work/venv/bin/hf" download --quiet --local-dir "$work/model" HuggingFaceTB/SmolLM2-135M-Instruct \
		config.json tokenizer.json model.safetensors >/dev/null
	"$work/venv/bin/python" "$here/smollm_to_gguf.py" "$work/model" "$work/model.gguf"
	mv "$work/model.gguf" "$tools/smollm2.gguf"
fi
