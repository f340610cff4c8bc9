#!/bin/sh
# Installs into the given folder what sandbox_test.go runs inside the sandbox and this machine lacks:
# pytest, and npm, cargo and curl if they are not on PATH.
set -eu
tools=$1
if [ ! -x "$tools/pytest/bin/pytest" ]; then
	python3 -m venv "$tools/pytest"
	"$tools/pytest/bin/pip" install --quiet --disable-pip-version-check pytest
fi
missing=
for program in npm cargo curl; do
	command -v "$program" >/dev/null || [ -x "$tools/toolchains/bin/$program" ] || missing=yes
done
[ -z "$missing" ] || micromamba create --yes --quiet --prefix "$tools/toolchains" --channel conda-forge nodejs rust curl
