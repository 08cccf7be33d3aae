package index

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lucandra/lucandra/store/storetest"
)

func TestASnapshotLastsTheGracePeriodAndThenExpiresByName(t *testing.T) {
	w := newWorld(t)
	p := w.manual()
	p.apply(Op{Document: huge("a", "old")})
	w.pass(DefaultGracePeriod - time.Millisecond)
	young, old := w.manual().reader(), w.manual().reader()
	p.apply(put("a", "new"))

	for range 2 {
		w.pass(DefaultGracePeriod / 2)
		w.ok(p.GC(w.ctx))
	}
	doc, err := young.Get(w.ctx, "a")
	w.ok(err)
	equal(t, "value", valueOf(doc), "old")

	w.collect()
	equal(t, "orphans", w.orphans(), 0)
	_, err = old.Get(w.ctx, "a")
	w.fails(err, ErrSnapshotExpired)
	candidates, err := w.store.Candidates(w.ctx, testIndex)
	w.ok(err)
	equal(t, "candidates", len(candidates), 0)
}

func TestWritersSweepAsTheyGo(t *testing.T) {
	w := newWorld(t)
	w.manual().apply(Op{Document: bulky("a", 0)})
	for i := range 3 {
		p := w.process(Options{})
		p.apply(put("a", i))
		p.catalog.Close(w.ctx)
		equal(t, "swaps", p.faults.Calls(storetest.OpSwap), 1)
		w.pass(DefaultGracePeriod)
	}
	equal(t, "orphans", w.orphans(), 0)
}

func TestGCFindsWhatACrashedFirstLoadLeft(t *testing.T) {
	w := newWorld(t)
	w.manual().stream(WriterOptions{Memory: 1, Threads: 1}, Op{Document: bulky("a", 1)})
	equal(t, "orphans", w.orphans(), 1)
	w.collect()
	equal(t, "orphans after a sweep", w.orphans(), 0)
}

func TestAStalledLoadCannotPublishWhatWasSwept(t *testing.T) {
	w := newWorld(t)
	writer := w.manual().stream(WriterOptions{Memory: 1, Threads: 1}, Op{Document: bulky("a", 1)})
	w.collect()
	_, err := writer.Commit(w.ctx)
	w.fails(err, ErrOvertaken)
	w.holds("")
}

func TestAStalledPutStartsAgain(t *testing.T) {
	w := newWorld(t)
	p := w.manual()
	p.apply(put("a", 1))
	p.once(storetest.OpSwap, w.collect)
	p.apply(Op{Document: bulky("b", 1)})
	w.holds("a=1 b=1")
}

func TestALongLoadRenewsItsCandidates(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t)
		writer, sweeper := w.manual().stream(WriterOptions{Memory: 1, Threads: 1}), w.manual()
		for i := range 6 {
			w.ok(writer.Add(bulky(fmt.Sprint(i), 1)))
			time.Sleep(DefaultGracePeriod + time.Second)
			w.pass(DefaultGracePeriod)
			w.ok(sweeper.GC(w.ctx))
		}
		equal(t, "fence", sweeper.cached().fence, 6)
		_, err := writer.Commit(w.ctx)
		w.ok(err)
		equal(t, "documents", len(w.contents()), 6)
	})
}

func TestARenewalThatASweepOvertookDoesNotCount(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t)
		p, sweeper := w.manual(), w.manual()
		sweep := func() {
			w.pass(DefaultGracePeriod)
			w.ok(sweeper.GC(w.ctx))
		}
		p.faults.Inject = func(_ context.Context, call storetest.Call) storetest.Fault {
			if call.Op == storetest.OpAddCandidates && p.faults.Calls(call.Op) == 2 {
				sweep()
			}
			return storetest.None
		}
		writer := p.stream(WriterOptions{Memory: 1, Threads: 1}, Op{Document: bulky("a", 1)})
		sweep()
		time.Sleep(DefaultGracePeriod / 2)
		_, err := writer.Commit(w.ctx)
		w.fails(err, ErrOvertaken)
	})
}

func TestDropFreesSpaceAtOnceAndStopsLoads(t *testing.T) {
	w := newWorld(t)
	p := w.manual()
	revision := p.apply(Op{Document: huge("a", 1)})[0].Revision
	snapshot := w.manual().reader()
	writer := w.manual().stream(WriterOptions{Memory: 1, Threads: 1}, Op{Document: bulky("b", 1)})
	w.ok(p.Drop(w.ctx))
	equal(t, "objects", len(w.store.Objects(testIndex)), 0)
	equal(t, "fields", len(p.reader().Schema().Fields()), 0)
	_, err := writer.Commit(w.ctx)
	w.fails(err, ErrOvertaken)
	_, err = snapshot.Get(w.ctx, "a")
	w.fails(err, ErrSnapshotExpired)
	if again := p.apply(put("a", 2))[0].Revision; again <= revision {
		t.Errorf("revision %d came after %d", again, revision)
	}
}

func TestGCFinishesADropThatCrashed(t *testing.T) {
	w := newWorld(t)
	p := w.manual()
	p.apply(Op{Document: bulky("a", 1)})
	p.faults.Inject = func(_ context.Context, call storetest.Call) storetest.Fault {
		if call.Op == storetest.OpDelete {
			return storetest.Fail
		}
		return storetest.None
	}
	w.fails(p.Drop(w.ctx), storetest.ErrInjected)
	w.ok(w.manual().catalog.GC(w.ctx))
	equal(t, "objects", len(w.store.Objects(testIndex)), 0)
}

func TestACancelledLoadStopsRenewing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t)
		ctx, cancel := context.WithCancel(w.ctx)
		writer, err := w.manual().Writer(ctx, WriterOptions{Memory: 1, Threads: 1})
		w.ok(err)
		w.ok(writer.Add(bulky("a", 1)))
		cancel()
		for range 2 {
			time.Sleep(DefaultGracePeriod)
			w.pass(DefaultGracePeriod)
			w.ok(w.manual().GC(w.ctx))
		}
		equal(t, "orphans", w.orphans(), 0)
	})
}

func TestCommitsInARowShareTheirCandidatesAndReadNothingBack(t *testing.T) {
	w := newWorld(t)
	p := w.manual()
	// Another writer of the process keeps the reservation alive.
	p.catalog.mu.Lock()
	a := p.enter()
	p.catalog.mu.Unlock()
	defer p.leave(a)
	for i := range 10 {
		p.apply(Op{Document: huge(fmt.Sprint(i), i)})
	}
	equal(t, "recordings", p.faults.Calls(storetest.OpAddCandidates), 4) // of 1, 2, 4 and 8
	before := p.catalog.cache.Size()
	w.ok(p.Merge(w.ctx))
	p.reader()
	equal(t, "reads", p.faults.Calls(storetest.OpRead), 0)
	if after := p.catalog.cache.Size(); after > before*3/2 {
		t.Errorf("the cache went from %d to %d bytes, so it kept the merged segments", before, after)
	}

	// The sweep takes the unused ids, which must then not be used.
	w.collect()
	p.apply(Op{Document: huge("late", "kept")})
	w.collect()
	equal(t, "orphans", w.orphans(), 0)
	candidates, err := w.store.Candidates(w.ctx, testIndex)
	w.ok(err)
	for _, c := range candidates {
		if !slices.Contains(w.store.Objects(testIndex), c.Object) {
			t.Errorf("%s still has a candidate", c.Object)
		}
	}
	w.ok(w.manual().Check(w.ctx))
}
