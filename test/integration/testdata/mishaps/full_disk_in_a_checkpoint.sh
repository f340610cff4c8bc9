# The state folder has room for logs, and none for a copy of the large file. Where nobody can agree to that, nothing is changed.
disk "$LINTEL_HOME" 1m
echo old >small
lintel exec "$(calls "$(patch '*** Update File: small\n-old\n+new')")"
head -c 2000000 /dev/urandom | base64 >large

cp large kept
fails lintel exec "$(calls "$(run 'echo last >>large')")"
grep 'no room for a checkpoint.*no space left.*free some space' "$said"
cmp large kept
rm kept

# In yolo mode the work goes on, with a warning.
lintel exec --mode yolo "$(calls "$(run 'echo last >>large')")" 2>&1 | grep 'Undo will not cover.*no space left'
test "$(grep -cx last large)" = 1
lintel exec --mode yolo "$(calls "$(patch '*** Update File: large\n-last\n+changed')")" 2>&1 | grep 'Undo will not cover.*no space left'
test "$(tail -n 1 large)" = changed
test -z "$(find "$LINTEL_HOME" -name '*.tmp')"

# The earlier checkpoint is whole, and undo leaves alone what it has no copy of.
lintel undo --yes
test "$(cat small) $(tail -n 1 large)" = 'old changed'
