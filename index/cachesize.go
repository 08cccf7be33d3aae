package index

import (
	"cmp"
	"runtime/debug"
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

const (
	// The collector lets the heap grow to twice what is live, so a full cache takes twice this share.
	cacheShare = 8
	// assumedMemory is for a system that does not tell.
	assumedMemory = 4 << 30
)

var memorySize = sync.OnceValue(func() uint64 {
	// Each gives 0 with its error.
	machine, _ := memlimit.FromSystem()
	container, _ := memlimit.FromCgroup()
	machine = cmp.Or(machine, assumedMemory)
	return min(machine, cmp.Or(container, machine))
})

// DefaultCacheSize returns an eighth of the machine's or the container's memory, but at most half of GOMEMLIMIT.
func DefaultCacheSize() int64 {
	return min(int64(memorySize()/cacheShare), debug.SetMemoryLimit(-1)/2)
}
