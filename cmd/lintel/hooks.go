package main

type hookSettings = struct{}

func withHooks(*assembly) error { return nil }
