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

// minorShare is the part of a full cache that minor entries may keep: one byte in so many.
const minorShare = 16

// Cache evicts by second chance: the oldest entry goes, unless it was used since its last turn.
type Cache struct {
	entries *xsync.Map[Key, item]
	limit   int64

	mu           sync.Mutex
	major, minor queue
}

type queue struct {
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
	queue      *queue
	prev, next *entry
}

// New returns a cache that holds at most maxBytes.
func New(maxBytes int64) *Cache {
	c := &Cache{entries: xsync.NewMap[Key, item](), limit: maxBytes}
	for _, q := range []*queue{&c.major, &c.minor} {
		q.ring.prev, q.ring.next = &q.ring, &q.ring
	}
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
func (c *Cache) Put(key Key, value any, size int64) { c.put(&c.major, key, value, size) }

// PutMinor is Put for a value that others are made from, and that is seldom needed once they are. Such
// values fill spare room, but never push the others out of most of the cache.
func (c *Cache) PutMinor(key Key, value any, size int64) { c.put(&c.minor, key, value, size) }

func (c *Cache) put(q *queue, key Key, value any, size int64) {
	key.Name = strings.Clone(key.Name)
	e := &entry{key: key, size: size + entryOverhead + int64(len(key.Name)), queue: q}
	c.mu.Lock()
	defer c.mu.Unlock()
	if old, replaced := c.entries.LoadAndStore(key, item{value, e}); replaced {
		e.used.Store(old.used.Load())
		old.unlink()
	}
	if e.size > c.limit {
		c.entries.Delete(key)
		return
	}
	// Readers can mark entries as fast as they are passed, so the second chances are bounded.
	for chances := c.limit / entryOverhead; c.major.size+c.minor.size+e.size > c.limit; chances-- {
		oldest := c.major.ring.next
		if c.minor.size > c.limit/minorShare || c.major.size == 0 {
			oldest = c.minor.ring.next
		}
		if oldest.unlink(); oldest.used.Swap(false) && chances > 0 {
			oldest.link()
		} else {
			c.entries.Delete(oldest.key)
		}
	}
	e.link()
}

// Delete removes a value that will not be wanted again.
func (c *Cache) Delete(key Key) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if old, found := c.entries.LoadAndDelete(key); found {
		old.unlink()
	}
}

// HasRoom reports whether Put could add so many bytes at the cost of minor values alone.
func (c *Cache) HasRoom(size int64) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.major.size+size <= c.limit-c.limit/minorShare
}

// Size returns the bytes held.
func (c *Cache) Size() int64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.major.size + c.minor.size
}

func (e *entry) link() {
	e.prev, e.next = e.queue.ring.prev, &e.queue.ring
	e.prev.next, e.next.prev = e, e
	e.queue.size += e.size
}

func (e *entry) unlink() {
	e.prev.next, e.next.prev = e.next, e.prev
	e.prev, e.next = nil, nil
	e.queue.size -= e.size
}
