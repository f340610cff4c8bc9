disk "$PWD" 1m
echo old | tee small >large
fill .
grow=$(calls "$(patch "*** Update File: small\n-old\n+new\n*** Update File: large\n-old\n+$(seq -s ' ' 1500)\n*** Add File: sub/added\n+new")")
untouched() { test "$(ls -A | xargs) $(cat small large | xargs)" = "$1 old old"; }

lintel exec "$grow" | grep 'small: no space left on device; no file was changed'
untouched 'filler large small'
truncate -s -4096 filler # room for the first file alone
lintel exec "$grow" | grep 'large: no space left on device; no file was changed'
untouched 'filler large small'

rm filler
lintel exec "$grow" | grep Success
fill .
fails lintel undo --yes
grep 'no space left' "$said"
test "$(cat small sub/added | xargs)" = 'new new'
rm filler
lintel undo --yes
untouched 'large small'
