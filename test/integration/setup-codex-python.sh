#!/bin/sh
# Installs OpenAI's Python SDK for Codex under codex-python/ in the given folder, without the Codex that it
# would bring.
set -eu
venv=$1/codex-python
! "$venv/bin/python" -c "import openai_codex" 2>/dev/null || exit 0
python3 -m venv "$venv"
"$venv/bin/pip" install --quiet --disable-pip-version-check --no-deps openai-codex==0.173.0
"$venv/bin/pip" install --quiet --disable-pip-version-check --no-warn-conflicts pydantic packaging
