package protocol

//go:generate go run ../../tools/generate
