lintel exec first-prompt
id=$(thread)
mkfifo "$SCRATCH/in" "$SCRATCH/out"
lintel app-server <"$SCRATCH/in" >"$SCRATCH/out" &
exec 3>"$SCRATCH/in" 4<"$SCRATCH/out"
ask() { echo "{\"id\":1,\"method\":\"$1\",\"params\":$2}" >&3; read -r answer <&4; echo "$answer"; }
ask initialize '{"clientInfo":{"name":"test"},"lintel":{"protocol":1}}'
finds() { ask thread/list '{"searchTerm":"first-prompt"}' | grep "$id"; }
finds
index=$(echo "$LINTEL_HOME"/index-*.sqlite)

rm "$index" "$LINTEL_HOME/index.lock"
finds
echo 'not a database' >"$index"
finds
truncate -s 6000 "$index"
finds
for page in $(seq 0 $(($(stat -c %s "$index") / 4096 - 1))); do
	dd if=/dev/zero of="$index" bs=4096 seek="$page" count=1 conv=notrunc status=none
	finds
done
rm "$index"
mkdir "$index"
finds
test -f "$index"

# In the middle of a turn.
lintel exec --mode yolo "$(calls "$(run "echo ruin >$index; echo one >>tally")")"
test "$(cat tally)" = one
ask thread/list '{"searchTerm":"tally"}' | grep -v "$id" | grep preview
exec 3>&-
wait $!
