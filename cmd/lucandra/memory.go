package main

import (
	"os"
	"runtime/debug"
)

// limitMemory makes the garbage collector work harder near a size, where it would otherwise let the
// heap double. GOMEMLIMIT overrides it. It returns a function that restores the limit.
func limitMemory(bytes int64) (restore func()) {
	if os.Getenv("GOMEMLIMIT") != "" {
		return func() {}
	}
	previous := debug.SetMemoryLimit(bytes)
	return func() { debug.SetMemoryLimit(previous) }
}

// collectSooner keeps a load's garbage to a fifth of its heap, however long it runs. That heap holds few
// pointers, so the extra collections are cheap. GOGC overrides it.
func collectSooner() (restore func()) {
	if os.Getenv("GOGC") != "" {
		return func() {}
	}
	previous := debug.SetGCPercent(20)
	return func() { debug.SetGCPercent(previous) }
}
