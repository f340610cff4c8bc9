package main

type mcpSettings = struct{}

func withMCP(*assembly) error { return nil }
