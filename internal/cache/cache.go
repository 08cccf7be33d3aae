// Package cache keeps decoded pieces of immutable objects within a budget of bytes.
//
// Nothing is ever invalidated, since an object never changes. A hit takes no lock and writes no
// shared memory after the first few, so searching threads do not slow each other.
package cache

import (
	"strings"
	"sync"
	"sync/atomic"

	"github.com/puzpuzpuz/xsync/v4"
)

const (
	// entryOverhead is what the cache itself spends on an entry.
	entryOverhead = 224
	// In a full cache, minor and bulky entries each keep one byte in so many.
	minorShare = 16
	bulkyShare = 4
	// maxChances is how many turns an entry that was much used survives unused.
	maxChances = 3
)

// Key names a piece of an object.
type Key struct {
	Object [16]byte
	Slot   uint64
	Name   string
}

// Cache evicts the oldest entry, unless that has a chance left. Each use gives it one.
type Cache struct {
	entries *xsync.Map[Key, item]
	limit   int64

	mu                  sync.Mutex
	major, bulky, minor queue
	// objects has the head of each object's ring of entries.
	objects map[[16]byte]*entry
}

type queue struct {
	head entry // the next is the oldest
	size atomic.Int64
	// crowded is set from an eviction until a quarter of the cache is free again.
	crowded atomic.Bool
}

// item has the value beside its entry, so that a hit waits for one memory access fewer.
type item struct {
	value any
	*entry
}

type entry struct {
	chances atomic.Int32
	key     Key
	size    int64
	queue   *queue
	rings   [2]struct{ prev, next *entry }
}

// The rings that an entry is in.
const (
	byAge = iota
	byObject
)

// New returns a cache that holds at most maxBytes.
func New(maxBytes int64) *Cache {
	c := &Cache{entries: xsync.NewMap[Key, item](), limit: maxBytes, objects: map[[16]byte]*entry{}}
	for _, q := range []*queue{&c.major, &c.bulky, &c.minor} {
		q.head.startRing(byAge)
	}
	return c
}

// Get returns the value of a key. It does not keep key.Name.
func (c *Cache) Get(key Key) (any, bool) {
	e, ok := c.entries.Load(key)
	if !ok {
		return nil, false
	}
	if chances := e.chances.Load(); chances < maxChances {
		e.chances.Store(chances + 1)
	}
	return e.value, true
}

// Put adds or replaces a value. One that is larger than the cache is not kept.
func (c *Cache) Put(key Key, value any, size int64) { c.put(&c.major, key, value, size) }

// PutMinor is Put for a value that others are made from, and that is seldom needed once they are. Such
// values fill spare room, but never push the others out of most of the cache.
func (c *Cache) PutMinor(key Key, value any, size int64) { c.put(&c.minor, key, value, size) }

// PutBulky is Put for a value that saves little time for its size. Such values go before all but minor ones.
func (c *Cache) PutBulky(key Key, value any, size int64) { c.put(&c.bulky, key, value, size) }

func (c *Cache) put(q *queue, key Key, value any, size int64) {
	key.Name = strings.Clone(key.Name)
	e := &entry{key: key, size: size + entryOverhead + int64(len(key.Name)), queue: q}
	c.mu.Lock()
	defer c.mu.Unlock()
	if old, replaced := c.entries.LoadAndStore(key, item{value, e}); replaced {
		e.chances.Store(old.chances.Load())
		c.unlink(old.entry)
	}
	if e.size > c.limit {
		c.entries.Delete(key)
		return
	}
	c.makeRoom(e.size)
	q.size.Add(e.size)
	e.joinBefore(&q.head, byAge)
	if sibling := c.objects[key.Object]; sibling != nil {
		e.joinBefore(sibling, byObject)
	} else {
		c.objects[key.Object] = e
		e.startRing(byObject)
	}
}

// giver returns the queue that has to give way to a new entry.
func (c *Cache) giver() *queue {
	minor, bulky, major := c.minor.size.Load(), c.bulky.size.Load(), c.major.size.Load()
	switch {
	case minor > c.limit/minorShare || bulky+major == 0:
		return &c.minor
	case bulky > c.limit/bulkyShare || major == 0:
		return &c.bulky
	}
	return &c.major
}

func (c *Cache) makeRoom(size int64) {
	// Readers can give chances as fast as they are taken, so the turns are bounded.
	for turns := maxChances * c.limit / entryOverhead; c.Size()+size > c.limit; turns-- {
		q := c.giver()
		oldest := q.head.rings[byAge].next
		if oldest.chances.Add(-1) >= 0 && turns > 0 {
			oldest.leave(byAge)
			oldest.joinBefore(&q.head, byAge)
			continue
		}
		c.remove(oldest)
		q.crowded.Store(true)
	}
}

// Drop removes the pieces of an object that is not likely to be read again.
func (c *Cache) Drop(object [16]byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for e := c.objects[object]; e != nil; e = c.objects[object] {
		c.remove(e)
	}
	if c.major.size.Load()+c.bulky.size.Load() < c.limit/4*3 {
		c.major.crowded.Store(false)
		c.bulky.crowded.Store(false)
	}
}

// HasRoom reports whether a value for Put, or with bulky for PutBulky, would push out only lesser ones,
// and not merely take the place of one like it that has just been pushed out.
func (c *Cache) HasRoom(size int64, bulky bool) bool {
	q, taken := &c.major, min(c.bulky.size.Load(), c.limit/bulkyShare)
	if bulky {
		q, taken = &c.bulky, c.bulky.size.Load()
	}
	return !q.crowded.Load() && c.major.size.Load()+taken+size <= c.limit-c.limit/minorShare
}

// Size returns the bytes held.
func (c *Cache) Size() int64 { return c.major.size.Load() + c.bulky.size.Load() + c.minor.size.Load() }

func (c *Cache) remove(e *entry) {
	c.entries.Delete(e.key)
	c.unlink(e)
}

func (c *Cache) unlink(e *entry) {
	if sibling := e.rings[byObject].next; sibling == e {
		delete(c.objects, e.key.Object)
	} else {
		c.objects[e.key.Object] = sibling
	}
	e.leave(byObject)
	e.leave(byAge)
	e.queue.size.Add(-e.size)
}

func (e *entry) startRing(ring int) { e.rings[ring].prev, e.rings[ring].next = e, e }

func (e *entry) joinBefore(next *entry, ring int) {
	prev := next.rings[ring].prev
	e.rings[ring].prev, e.rings[ring].next = prev, next
	prev.rings[ring].next, next.rings[ring].prev = e, e
}

func (e *entry) leave(ring int) {
	prev, next := e.rings[ring].prev, e.rings[ring].next
	prev.rings[ring].next, next.rings[ring].prev = next, prev
	e.rings[ring].prev, e.rings[ring].next = nil, nil
}
