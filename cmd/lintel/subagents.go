package main

type subagentSettings = struct{}

func withSubagents(*assembly) error { return nil }
