#!/bin/sh
# Installs OpenSSH under openssh/ in the given folder.
set -eu
[ -x "$1/openssh/bin/sshd" ] || micromamba create --yes --quiet --prefix "$1/openssh" --channel conda-forge openssh
