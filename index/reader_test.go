package index

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/lucandra/lucandra/internal/segment"
	"github.com/lucandra/lucandra/schema"
	"github.com/lucandra/lucandra/store"
	"github.com/lucandra/lucandra/store/storetest"
)

func TestSnapshotsAreSharedAndTheNextOneReusesTheirSegments(t *testing.T) {
	w := newWorld(t)
	p := w.manual()
	p.apply(Op{Document: bulky("a", 1)}, put("b", 1))
	p.apply(del("b"))
	first := p.reader()
	equal(t, "the reader of an unchanged index", p.reader(), first)
	builds := 0
	for range 2 {
		first.Memo(func() any { builds++; return nil })
	}
	equal(t, "memos built", builds, 1)

	w.manual().apply(put("c", 1))
	p.faults.Reset()
	second := p.reader()
	equal(t, "round trips", p.faults.RoundTrips(), 1)
	equal(t, "deletions", &second.segments[0].dead[0], &first.segments[0].dead[0])
	_, err := first.Get(w.ctx, "c")
	w.fails(err, ErrNotFound)
}

func TestStalenessSkipsTheManifestButShowsOwnWrites(t *testing.T) {
	w := newWorld(t)
	p := w.process(Options{Staleness: time.Hour})
	p.apply(put("a", 1))
	w.manual().apply(put("a", 2))
	p.faults.Reset()
	equal(t, "value", valueOf(p.get("a")), "1")
	equal(t, "round trips", p.faults.RoundTrips(), 0)
	p.apply(put("a", 3))
	equal(t, "own write", valueOf(p.get("a")), "3")
}

func TestAReadThatASweepOvertakesStartsAgain(t *testing.T) {
	w := newWorld(t)
	p, other := w.manual(), w.manual()
	other.apply(Op{Document: bulky("a", "old")})
	p.once(storetest.OpRead, func() {
		other.apply(put("a", "new"))
		w.collect()
	})
	equal(t, "value", valueOf(p.get("a")), "new")
}

func TestALostRowIsAnErrorAndNeverAnEmptyIndex(t *testing.T) {
	for _, fault := range []storetest.Fault{storetest.LoseRows, storetest.DamageRows} {
		for _, upTo := range []store.Level{store.AnyReplica, store.Quorum} {
			w := newWorld(t)
			p := w.manual()
			p.apply(Op{Document: bulky("a", 1)})
			p.get("a")
			cold := w.manual()
			cold.faults.Inject = func(_ context.Context, call storetest.Call) storetest.Fault {
				if call.Level <= upTo {
					return fault
				}
				return storetest.None
			}
			p.faults.Inject = cold.faults.Inject
			want := map[store.Level]error{store.Quorum: ErrCorrupt}[upTo]
			_, err := cold.Reader(w.ctx)
			w.fails(err, want)
			w.fails(p.Check(w.ctx), want)
			_, err = cold.Apply(w.ctx, put("a", 2))
			w.fails(err, want)
		}
	}
}

func TestCheckFindsAnIDThatIsListedTwice(t *testing.T) {
	w := newWorld(t)
	p := w.manual()
	p.apply(put("a", 1), put("b", 1))
	p.apply(put("a", 2))
	next := p.cached().successor(p.catalog)
	next.entries = append(next.entries, p.cached().entries...)
	next.entries[0].deleted, next.entries[0].riding = 0, nil
	_, err := p.swap(w.ctx, p.cached(), next)
	w.ok(err)
	w.fails(p.Check(w.ctx), ErrCorrupt)
}

func TestExpiry(t *testing.T) {
	w := newWorld(t)
	p := w.process(Options{})
	expiring := func(id string, after time.Duration) Op {
		op := put(id, 1)
		op.Expires = w.now().Add(after)
		return op
	}
	ancient := put("ancient", 1)
	ancient.Expires = time.Unix(0, 0)
	p.apply(expiring("second", time.Second), expiring("hour", time.Hour), put("never", 1), expiring("seconds", 2*time.Second))
	p.apply(ancient)
	held := p.reader()
	equal(t, "expiry", p.get("hour").Expires, w.now().Add(time.Hour))
	for _, step := range []struct {
		pass time.Duration
		want string
	}{
		{999 * time.Millisecond, "second=1 hour=1 never=1 seconds=1"},
		{time.Millisecond, "hour=1 never=1 seconds=1"},
		{time.Second, "hour=1 never=1"},
		{-time.Second, "hour=1 never=1 seconds=1"},
		{time.Hour, "never=1"},
	} {
		w.pass(step.pass)
		w.holds(step.want)
		count, err := held.Count(w.ctx)
		w.ok(err)
		equal(t, "count in a held snapshot", count, len(strings.Fields(step.want)))
	}
	_, err := held.Get(w.ctx, "hour")
	w.fails(err, ErrNotFound)
	f, s := segment.NewFetch(w.ctx, held.Source()), held.Segments()[0]
	equal(t, "allocations", testing.AllocsPerRun(10, func() { _, _, err = s.Visible(f, held.Now()) }), 0)

	w.pass(DefaultGracePeriod)
	equal(t, "outcome", describe(p.apply(only(put("hour", 2), Condition{Absent: true}))), "new")
	p.settle()
	stats, err := p.Stats(w.ctx)
	w.ok(err)
	equal(t, "expired documents that take space", stats.Deleted, 0)
}

func TestATombstoneKeepsItsVersionForTheStatedTime(t *testing.T) {
	w := newWorld(t)
	p := w.manual()
	p.apply(versioned(del("a"), 5))
	for _, step := range []struct {
		pass time.Duration
		want string
	}{{tombstoneLife, "stale"}, {DefaultGracePeriod, "new"}} {
		w.pass(step.pass)
		w.ok(p.Merge(w.ctx))
		equal(t, "outcome", describe(p.apply(versioned(put("a", 1), 4))), step.want)
	}
}

func TestTermsAndPostingsSpanSegments(t *testing.T) {
	w := newWorld(t)
	p := w.manual()
	p.apply(put("a", "tea milk tea"), put("b", "lemon tea"))
	p.apply(put("c", "water tea"), del("b"))
	r := p.reader()
	var got []string
	for term, err := range r.Terms(w.ctx, "v", schema.KindWords) {
		w.ok(err)
		postings, err := term.Postings()
		w.ok(err)
		got = append(got, fmt.Sprintf("%s:%d%v", term.Bytes, term.DocFreq, postings))
	}
	equal(t, "terms", strings.Join(got, " "), "lemon:1[] milk:1[{0 1}] tea:3[{0 2} {2 1}] water:1[{2 1}]")
	for number, want := range []string{"a", "", "c", ""} {
		doc, err := r.Document(w.ctx, uint32(number))
		w.fails(err, map[string]error{"": ErrNotFound}[want])
		equal(t, "id", doc.ID, want)
	}
}
