lintel exec "$(calls "$(run 'echo one >>tally')")"
mount --bind "$LINTEL_HOME" "$LINTEL_HOME"
mount -o remount,bind,ro "$LINTEL_HOME"

refused() { fails "$@"; grep "$LINTEL_HOME.*read-only file system" "$said"; }
refused lintel exec "$(calls "$(run 'echo two >>tally')")"
refused lintel exec resume "$(thread)" "$(calls "$(run 'echo two >>tally')")"
refused lintel undo --yes
refused lintel doctor
test "$(cat tally)" = one

lintel threads --search tally | grep "$(thread)"
lintel export "$(thread)" | grep 'echo one'
lintel exec --ephemeral "$(calls "$(run 'echo three >>tally')" "$(patch '*** Add File: added\n+new')")"
test "$(cat tally added | xargs)" = 'one three new'
