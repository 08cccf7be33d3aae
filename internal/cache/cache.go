// Package cache keeps decoded pieces of immutable objects within a budget of bytes.
//
// Nothing is ever invalidated, since an object never changes. A hit takes no lock and writes no
// shared memory after the first, so searching threads do not slow each other.
package cache

import (
	"strings"
	"sync"
	"sync/atomic"

	"github.com/puzpuzpuz/xsync/v4"
)

// entryOverhead is what the cache itself spends on an entry.
const entryOverhead = 192

// Key names a piece of an object.
type Key struct {
	Object [16]byte
	Slot   uint64
	Name   string
}

// Cache evicts by second chance: the oldest entry goes, unless it was used since its last turn.
type Cache struct {
	entries *xsync.Map[Key, item]
	limit   int64

	mu   sync.Mutex
	ring entry // ring.next is the oldest
	size int64
}

// item has the value beside its entry, so that a hit waits for one memory access fewer.
type item struct {
	value any
	*entry
}

type entry struct {
	used       atomic.Bool
	key        Key
	size       int64
	prev, next *entry
}

// New returns a cache that holds at most maxBytes.
func New(maxBytes int64) *Cache {
	c := &Cache{entries: xsync.NewMap[Key, item](), limit: maxBytes}
	c.ring.prev, c.ring.next = &c.ring, &c.ring
	return c
}

// Get returns the value of a key. It does not keep key.Name.
func (c *Cache) Get(key Key) (any, bool) {
	e, ok := c.entries.Load(key)
	if !ok {
		return nil, false
	}
	if !e.used.Load() {
		e.used.Store(true)
	}
	return e.value, true
}

// Put adds or replaces a value. One that is larger than the cache is not kept.
func (c *Cache) Put(key Key, value any, size int64) {
	key.Name = strings.Clone(key.Name)
	e := &entry{key: key, size: size + entryOverhead + int64(len(key.Name))}
	c.mu.Lock()
	defer c.mu.Unlock()
	if old, replaced := c.entries.LoadAndStore(key, item{value, e}); replaced {
		e.used.Store(old.used.Load())
		c.unlink(old.entry)
	}
	if e.size > c.limit {
		c.entries.Delete(key)
		return
	}
	// Readers can mark entries as fast as they are passed, so the second chances are bounded.
	for chances := c.size / entryOverhead; c.size+e.size > c.limit; chances-- {
		oldest := c.ring.next
		c.unlink(oldest)
		if oldest.used.Swap(false) && chances > 0 {
			c.link(oldest)
		} else {
			c.entries.Delete(oldest.key)
		}
	}
	c.link(e)
}

// Size returns the bytes held.
func (c *Cache) Size() int64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.size
}

func (c *Cache) link(e *entry) {
	e.prev, e.next = c.ring.prev, &c.ring
	e.prev.next, e.next.prev = e, e
	c.size += e.size
}

func (c *Cache) unlink(e *entry) {
	e.prev.next, e.next.prev = e.next, e.prev
	e.prev, e.next = nil, nil
	c.size -= e.size
}
