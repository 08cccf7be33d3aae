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

// collectSooner keeps the garbage of a table's rows to a quarter of the heap. A load's heap holds few
// pointers, so the extra collections are cheap. GOGC overrides it.
func collectSooner() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(25)
	}
}
