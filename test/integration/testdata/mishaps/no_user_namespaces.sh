# The model is told of a sandbox only where there is one.
lintel exec hello | grep 'Commands are sandboxed'
echo 0 >/proc/sys/user/max_user_namespaces
lintel exec hello >"$said"
grep 'There is no sandbox' "$said"
test "$(grep -c 'sandboxed\|TMPDIR' "$said")" = 0
