#!/bin/sh
# The page's benchmark needs what its tests do.
exec "$(dirname "$0")/../integration/setup-web.sh" "$@"
