# No call runs once the log cannot take the last one's result, and none runs again.
disk "$LINTEL_HOME" 2m
fails lintel exec --mode yolo "$(calls "$(run "echo one >>tally; cat /dev/zero >$LINTEL_HOME/filler; seq 1500")" "$(run 'echo two >>tally')")"
grep "thread's log.*no space left" "$said"
rm "$LINTEL_HOME/filler"
lintel exec resume "$(thread)" Again. | grep 'It may have run'
test "$(cat tally)" = one
lintel replay "$(thread)" | grep 'echo one'
