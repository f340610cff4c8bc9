said=$HOME/said
fails() { if "$@" >"$said" 2>&1; then exit 1; fi; cat "$said"; }
create() {
	printf 'FROM %s\nPARAMETER temperature 0\nPARAMETER num_thread 1\nTEMPLATE """%s"""\n' "$GGUF" "$2" >"$HOME/Modelfile"
	ollama create "$1" --file "$HOME/Modelfile" 2>/dev/null
}

ip link set lo up
mkfifo "$HOME/log"
OLLAMA_CONTEXT_LENGTH=4096 ollama serve >"$HOME/log" 2>&1 &
exec 3<"$HOME/log"
grep -q 'Listening on' <&3
cat <&3 >/dev/null &

fails lintel exec Hello.
grep 'Ollama is running but has none' "$said"

# The template leaves out all but calls, results and the user's last message, which keeps this test short.
create caller '{{ if .Tools }}{{ end }}{{ range .Messages }}{{ if eq .Role "tool" }}{{ .ToolName }} gave {{ .Content }}
{{ end }}{{ range .ToolCalls }}{"name": "{{ .Function.Name }}", "arguments": {{ .Function.Arguments }}}
{{ end }}{{ end }}{{ range $i, $m := .Messages }}{{ if and (eq .Role "user") (eq (len (slice $.Messages $i)) 1) }}{{ .Content }}{{ end }}{{ end }}
'
create mute '{{ .Prompt }}'
lintel models | grep '^\* ollama/caller:latest  *- '

# A model this small cannot choose a call, so a schema leaves it one, which it repeats until it is stopped.
# It cannot think either, so the effort is left out.
call='{const: {name: exec_command, arguments: {cmd: "echo 42 >>answer; false"}}}'
fails lintel exec -c model_reasoning_effort=high -c "providers.ollama.extra_body={format: $call, num_predict: 60}" Answer.
grep 'same failing call' "$said"
test "$(grep -c 42 answer)" -gt 1
lintel models | grep '^\* ollama/caller:latest  *4096 '

# Each digit is a token, so this is far longer than its bytes suggest.
digits=$(printf '%04200d' 0)
fails lintel exec "$digits"
grep 'exceeds the context length; raise OLLAMA_CONTEXT_LENGTH' "$said"

lintel exec -c 'providers.ollama={models: {caller: {context_window: 6000}}, extra_body: {num_predict: 1}}' Hello.
lintel models | grep '^\* ollama/caller:latest  *6000 '
