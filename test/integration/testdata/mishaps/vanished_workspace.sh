# Someone else removes the folder while the first call runs.
work=$SCRATCH/work
vanish() {
	mkdir "$work"
	cd "$work"
	mkfifo begun go
	exec 5<>go
	(read -r _ <begun; rm -r "$work"; eval "$1"; echo >&5) &
	shift
	"$@" "$(calls "$(run 'exec 3<go; echo >begun; read -r _ <&3; echo first')" "$(run 'echo second >>tally')" "$(patch '*** Add File: sub/added\n+new')")"
	cd "$SCRATCH"
}
for mode in auto yolo; do
	vanish : fails lintel exec --mode $mode
	grep "the working folder $work no longer exists" "$said"
	test ! -e "$work"
done
lintel exec -C "$SCRATCH" resume "$(thread)" Again. | grep -x first
test ! -e tally

# A new folder in its place, as after a fresh clone, is worked in.
vanish 'mkdir "$work"' lintel exec
test "$(cat "$work/tally" "$work/sub/added" | xargs)" = 'second new'
