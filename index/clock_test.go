package index

import (
	"context"
	"testing"
	"time"

	"github.com/lucandra/lucandra/store"
	"github.com/lucandra/lucandra/store/storetest"
)

type timedStore struct {
	store.Store
	now func() time.Time
}

func (s timedStore) Now(context.Context) (time.Time, error) { return s.now(), nil }

// skewed returns a process whose clock and whose store's clock are ahead by these amounts.
func (w *world) skewed(own, stores time.Duration) *process {
	ahead := func(d time.Duration) func() time.Time { return func() time.Time { return w.now().Add(d) } }
	faults := &storetest.Faulty{Store: w.store}
	c, err := NewCatalog(timedStore{faults, ahead(stores)}, Options{Clock: ahead(own)})
	w.ok(err)
	w.t.Cleanup(func() { c.Close(context.Background()) })
	return &process{c.Index(testIndex), w, faults}
}

func (w *world) putForADay(id string) Op {
	op := put(id, 1)
	op.Expires = w.now().Add(24 * time.Hour)
	return op
}

func TestOneFastClockDropsNothingEarly(t *testing.T) {
	const year = 365 * 24 * time.Hour
	for name, skew := range map[string][2]time.Duration{"the writer's": {year, 0}, "the store's": {0, year}} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			right, wrong := w.skewed(0, 0), w.skewed(skew[0], skew[1])
			right.apply(w.putForADay("a"), versioned(del("gone"), 5))
			wrong.apply(put("b", 1))
			wrong.settle() // It would not return if the same merge were planned again and again.
			w.ok(wrong.Merge(w.ctx))
			w.ok(wrong.Reindex(w.ctx, nil))
			w.holds("a=1 b=1")
			equal(t, "a write older than the tombstone is stale", right.apply(versioned(put("gone", 1), 4))[0].Stale, true)

			w.pass(2 * tombstoneLife)
			w.ok(right.Merge(w.ctx))
			equal(t, "documents stored once both clocks agree", right.cached().entries[0].Docs, 1)
		})
	}
}

func TestADeleteByAFastClockIsNotLost(t *testing.T) {
	w := newWorld(t)
	w.manual().apply(w.putForADay("a"), put("b", 1), put("c", 1), put("d", 1))
	w.skewed(48*time.Hour, 0).apply(del("a"))
	w.holds("b=1 c=1 d=1")
}

func TestADeleteByQueryByAFastClockIsNotLost(t *testing.T) {
	w := newWorld(t)
	right := w.manual()
	right.apply(versioned(w.putForADay("a"), 3), put("b", 1), versioned(del("gone"), 5))
	deleted, err := w.skewed(48*time.Hour, 0).DeleteSelected(w.ctx, everything)
	w.ok(err)
	equal(t, "visible documents deleted", deleted, 1)
	w.holds("")
	for _, outcome := range right.apply(versioned(put("a", 1), 2), versioned(put("gone", 1), 4)) {
		equal(t, "an older write is stale", outcome.Stale, true)
	}
}

func TestASyncByAFastClockIsNotLost(t *testing.T) {
	w := newWorld(t)
	synced := w.putForADay("a")
	synced.Origin = "shop.orders"
	w.manual().apply(synced, w.putForADay("b"), put("c", 1), put("d", 1))
	writer, err := w.skewed(48*time.Hour, 0).Writer(w.ctx, WriterOptions{Sync: synced.Origin})
	w.ok(err)
	_, err = writer.Commit(w.ctx)
	w.ok(err)
	w.holds("b=1 c=1 d=1")
}
