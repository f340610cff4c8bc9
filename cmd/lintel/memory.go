package main

type memorySettings = struct{}

func withMemory(*assembly) error { return nil }
