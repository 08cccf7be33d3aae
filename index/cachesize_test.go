package index

import (
	"runtime/debug"
	"testing"
)

func TestTheDefaultCacheHeedsTheMemoryLimit(t *testing.T) {
	free := DefaultCacheSize()
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(free))
	if limited := DefaultCacheSize(); free < 1<<20 || limited != free/2 {
		t.Errorf("the default is %d bytes, and %d with that as the limit", free, limited)
	}
}
