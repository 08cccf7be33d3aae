// Package index keeps indexes in a store: it commits writes, opens snapshots, merges segments and
// sweeps garbage.
//
// An index is one manifest and the immutable segments that it lists. A commit writes its new objects
// and then replaces the manifest by compare-and-swap, so any number of processes can share an index
// with no leader. Everything here is safe for concurrent use, except a Writer.
package index

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"log/slog"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/lucandra/lucandra/internal/cache"
	"github.com/lucandra/lucandra/schema"
	"github.com/lucandra/lucandra/store"
)

// DefaultGracePeriod is what a zero in Options stands for.
const DefaultGracePeriod = 15 * time.Minute

// Options configure a Catalog. The zero value gives the defaults.
type Options struct {
	// Fields declares types for each index at its creation.
	Fields    map[string]schema.Type
	Analyzers schema.Analyzers
	// CacheSize bounds, in bytes, what is kept in memory for all indexes together.
	CacheSize int64
	// Staleness lets reads reuse a manifest that was current this long ago.
	Staleness time.Duration
	// GracePeriod is how long an object outlives its last listing, at least.
	GracePeriod time.Duration
	// ManualMerge leaves segments as they were committed, until an index has a hundred.
	ManualMerge bool
	// Logger hears of background work that failed.
	Logger *slog.Logger
	// Clock replaces time.Now for expiry and for pacing sweeps.
	Clock func() time.Time
}

// Catalog is the indexes of one store, with the cache and the background work that they share.
type Catalog struct {
	store    store.Store
	options  Options
	defaults *schema.Schema
	cache    *cache.Cache
	chores   *chores
	drafts   spareDrafts
	protocol protocol
	started  time.Time
	// startedByStore is started in Unix ms by a Timekeeper's clock, or 0 until it has been asked.
	startedByStore atomic.Int64

	caching sync.Mutex // orders the replacements of a cached state

	mu     sync.Mutex
	active map[string]*activity
}

// protocol holds the parts of committing that a simulation varies.
type protocol struct {
	tokens                    int
	jitter                    func(limit time.Duration) time.Duration
	ignoreFence, ignoreTokens bool
}

// NewCatalog does no I/O. The caller keeps ownership of the store.
func NewCatalog(s store.Store, options Options) (*Catalog, error) {
	if options.CacheSize < 0 || options.Staleness < 0 || options.GracePeriod < 0 {
		return nil, errors.New("the cache size, staleness and grace period cannot be negative")
	}
	if options.CacheSize == 0 {
		options.CacheSize = DefaultCacheSize()
	}
	options.GracePeriod = cmp.Or(options.GracePeriod, DefaultGracePeriod)
	options.Logger = cmp.Or(options.Logger, slog.New(slog.DiscardHandler))
	if options.Clock == nil {
		options.Clock = time.Now
	}
	c := &Catalog{
		store: s, options: options, cache: cache.New(options.CacheSize), chores: newChores(),
		protocol: protocol{tokens: maxTokens, jitter: rand.N[time.Duration]},
		started:  time.Now(), active: map[string]*activity{},
	}
	var err error
	if c.defaults, err = c.redeclare(nil, options.Fields); err != nil {
		return nil, err
	}
	return c, nil
}

// Index returns a handle, at no cost. The index is created by its first write.
func (c *Catalog) Index(name string) *Index {
	return &Index{catalog: c, name: name}
}

// Indexes yields the names of the indexes that exist, a page at a time, in the store's order.
func (c *Catalog) Indexes(ctx context.Context) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		for stored, err := range c.store.Manifests(ctx) {
			if err != nil {
				if !yield("", err) || !errors.Is(err, ErrCorrupt) {
					return
				}
				continue
			}
			// An unreadable manifest is listed: its index takes up the name, and using it says what is wrong.
			if m, err := decodeManifest(stored, nil); (err != nil || m.exists) && !yield(stored.Index, nil) {
				return
			}
		}
	}
}

// GC runs Index.GC on every index, dropped ones included. An unreadable index does not stop it.
func (c *Catalog) GC(ctx context.Context) error {
	var unreadable error
	for stored, err := range c.store.Manifests(ctx) {
		if err == nil {
			err = c.Index(stored.Index).GC(ctx)
		}
		if errors.Is(err, ErrCorrupt) || errors.Is(err, ErrNewerFormat) {
			unreadable = cmp.Or(unreadable, err)
		} else if err != nil {
			return err
		}
	}
	return unreadable
}

// Close refuses further writes and waits for the merges and sweeps that are due. If the context ends
// first it abandons them, which harms no index.
func (c *Catalog) Close(ctx context.Context) { c.chores.close(ctx) }

// Progress is told how much of a long job is done, in units of the job's choosing.
type Progress func(done, total int64)

// meter adds up a job's work for those who watch it. A nil meter has no watchers.
type meter struct {
	mu          sync.Mutex
	watchers    []Progress
	done, total int64
}

func (m *meter) advance(work int64) {
	if m == nil {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.done = min(m.done+work, m.total)
	for _, watch := range m.watchers {
		if watch != nil {
			watch(m.done, m.total)
		}
	}
}
