// The repository's go.work supplies Lintel. Elsewhere, run: go get github.com/lintel/lintel
module example.com/client

go 1.26.0
