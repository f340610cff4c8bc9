disk "$LINTEL_HOME" 2m
lintel exec first-prompt
id=$(thread)
log=$LINTEL_HOME/threads/$id.jsonl

fill "$LINTEL_HOME"
fails lintel exec resume "$id" "$(seq 2000)"
grep 'no space left' "$said"
test -n "$(tail -c 1 "$log")" # the last line is torn
fails lintel exec new-thread
grep 'no space left' "$said"
lintel threads --search first-prompt | grep "$id"
lintel export "$id" | grep first-prompt

rm "$LINTEL_HOME/filler"
lintel exec resume "$id" last-prompt
test -s "$log.torn"
lintel replay "$id" | grep last-prompt
test "$(ls "$LINTEL_HOME/threads" | wc -l)" = 2
