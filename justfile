# List the recipes.
default:
    @just --list

# Build the programs into bin/.
build:
    CGO_ENABLED=0 go build -o bin/ ./cmd/...

# Run the tests that need only Go and git.
test:
    go test ./...

# Fuzz each parser whose package or target matches the pattern, for this long.
fuzz time="20s" pattern=".":
    test/fuzz '{{time}}' '{{pattern}}'

# Check the architecture.
arch:
    go run ./cmd/archcheck

# Run all that CI runs.
ci:
    .ci/run

# Pack the current commit into dist/: for every target, or for those named, such as linux/amd64.
release *targets:
    go run ./tools/release dist {{targets}}

# Time the programs beside their peers.
bench pattern=".":
    test/bench/run '{{pattern}}'

# Take a thread through 10,000 steps under the race detector.
soak:
    go test -race -count=1 -timeout 2h -v -run TestSoak ./cmd/lintel -steps 10000
