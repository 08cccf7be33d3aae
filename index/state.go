package index

import (
	"bytes"
	"context"
	"sync/atomic"
	"time"

	"github.com/lucandra/lucandra/internal/cache"
	"github.com/lucandra/lucandra/store"
)

const (
	stateSlot = 1 << 63
	// stateOverhead covers the structs of a state and its Reader, beyond what their bytes suggest.
	stateOverhead = 1 << 10
	// maxGuessAge is how long a cached manifest is a good guess at the current one.
	maxGuessAge = 10 * time.Second
)

// state is all that a process remembers of an index. It lives in the cache.
type state struct {
	*manifest
	data      []byte
	installed time.Duration
	confirmed atomic.Int64 // the latest uptime at which it is known to have been current
	pace      pace

	opening  lock
	reader   atomic.Pointer[Reader]
	previous atomic.Pointer[Reader] // an earlier snapshot to take unchanged segments from
}

func (s *state) size() int64 {
	size := int64(stateOverhead + 3*len(s.data))
	for _, r := range []*Reader{s.reader.Load(), s.previous.Load()} {
		if r != nil {
			size += r.size
		}
	}
	return size
}

func (ix *Index) stateKey() cache.Key { return cache.Key{Slot: stateSlot, Name: ix.name} }

func (ix *Index) cached() *state {
	value, _ := ix.catalog.cache.Get(ix.stateKey())
	s, _ := value.(*state)
	return s
}

// within returns the cached state if it was current less than age ago, or else nil.
func (ix *Index) within(age time.Duration) *state {
	if age <= 0 {
		return nil
	}
	if s := ix.cached(); s != nil && ix.catalog.uptime()-time.Duration(s.confirmed.Load()) < age {
		return s
	}
	return nil
}

// guess returns a cached state that is probably current, or nil.
func (ix *Index) guess() *state {
	return ix.within(min(maxGuessAge, ix.catalog.options.GracePeriod/renewalsPerGrace))
}

// load reads the current manifest.
func (ix *Index) load(ctx context.Context) (*state, error) {
	if err := store.CheckIndexName(ix.name); err != nil {
		return nil, err
	}
	began := ix.catalog.uptime()
	stored, err := ix.catalog.store.Manifest(ctx, ix.name)
	if err != nil {
		return nil, err
	}
	// The bytes count too: a store that was wiped and filled again repeats its versions.
	if s := ix.cached(); s != nil && s.version == stored.Version && bytes.Equal(s.data, stored.Data) {
		s.confirmed.Store(int64(began))
		return s, nil
	}
	stored.Index = ix.name
	m, err := decodeManifest(stored, ix.catalog.options.Analyzers)
	if err != nil {
		return nil, err
	}
	return ix.install(&state{manifest: m, data: stored.Data}, began), nil
}

// install caches a state that was current at some time after began, unless it has been overtaken.
func (ix *Index) install(s *state, began time.Duration) *state {
	c := ix.catalog
	c.caching.Lock()
	defer c.caching.Unlock()
	s.opening, s.installed = newLock(), c.uptime()
	s.confirmed.Store(int64(began))
	if old := ix.cached(); old != nil {
		previous := old.previous.Load()
		if r := old.reader.Load(); r != nil {
			previous = r
		}
		s.previous.Store(previous)
		if old.version > s.version && old.installed >= began {
			return s
		}
	}
	c.cache.Put(ix.stateKey(), s, s.size())
	return s
}

// open returns the state's Reader, and adds to cost what it took to make it.
func (ix *Index) open(ctx context.Context, s *state, cost *Cost) (*Reader, error) {
	if r := s.reader.Load(); r != nil {
		return r, nil
	}
	if err := s.opening.acquire(ctx); err != nil {
		return nil, err
	}
	defer s.opening.release()
	if r := s.reader.Load(); r != nil {
		return r, nil
	}
	r, err := openReader(ctx, ix, ix.source(), s.manifest, s.previous.Load())
	if err != nil {
		return nil, err
	}
	addCost(cost, r.cost)
	s.reader.Store(r)
	s.previous.Store(nil)
	c := ix.catalog
	c.caching.Lock()
	defer c.caching.Unlock()
	if ix.cached() == s {
		c.cache.Put(ix.stateKey(), s, s.size())
	}
	return r, nil
}

func addCost(total *Cost, part Cost) {
	if total != nil {
		total.Rows += part.Rows
		total.Bytes += part.Bytes
		total.RoundTrips += part.RoundTrips
		total.CacheHits += part.CacheHits
	}
}

// lock is a mutex that may be held across I/O, because a waiter can give up.
type lock chan struct{}

func newLock() lock { return make(lock, 1) }

func (l lock) acquire(ctx context.Context) error {
	select {
	case l <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (l lock) release() { <-l }
