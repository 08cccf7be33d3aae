package index

import (
	"context"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/lucandra/lucandra/internal/segment"
	"github.com/lucandra/lucandra/store/storetest"
)

func TestAMergeCarriesOverTheDeletionsMadeMeanwhile(t *testing.T) {
	w := newWorld(t)
	p, other := w.manual(), w.manual()
	want := map[string]string{}
	for _, prefix := range []string{"a", "b", "c"} {
		p.apply(append(puts(prefix, 200, 1), Op{Document: bulky(prefix, 1)})...)
		for i := range 200 {
			want[fmt.Sprint(prefix, i)] = "1"
		}
	}
	remove := func(p *process, ids ...string) {
		for _, id := range ids {
			p.apply(del(id))
			delete(want, id)
		}
	}
	remove(p, "a0", "a70", "b63", "b64", "a")
	p.once(storetest.OpFinish, func() {
		remove(other, "a1", "a199", "b65", "b", "c")
		for i := range 200 {
			remove(other, fmt.Sprint("c", i))
		}
	})
	p.faults.Reset()
	var done, total int64
	w.ok(p.Merge(w.ctx, func(d, t int64) { done, total = d, t }))
	equal(t, "objects written", p.faults.Calls(storetest.OpFinish), 1)
	equal(t, "progress is complete", done == total && total > 0, true)
	equal(t, "segments", len(p.reader().Segments()), 1)
	w.holdsExactly(want)
}

func TestAMergeWhoseInputsAreGonePublishesNothing(t *testing.T) {
	w := newWorld(t)
	p, other := w.manual(), w.manual()
	p.apply(Op{Document: bulky("a", 1)})
	p.apply(put("b", 1))
	p.once(storetest.OpFinish, func() {
		w.ok(other.Merge(w.ctx))
		other.apply(del("b"))
	})
	w.ok(p.Merge(w.ctx))
	w.holds("a=1")
	w.collect()
	equal(t, "orphans", w.orphans(), 0)
}

func TestOnlyTheWriterThatClaimedAMergeRunsItUntilTheClaimRunsOut(t *testing.T) {
	w := newWorld(t)
	crashing, other := w.process(Options{}), w.process(Options{})
	for i := range trickleRun - 1 {
		other.apply(put(fmt.Sprint(i), 1))
	}
	crashing.faults.Inject = func(_ context.Context, call storetest.Call) storetest.Fault {
		if crashing.faults.Calls(storetest.OpSwap) > 1 {
			return storetest.Fail
		}
		return storetest.None
	}
	crashing.apply(put("claims", 1))
	crashing.settle()
	segmentsAfter := func(op Op) int {
		other.apply(op)
		other.settle()
		return len(other.reader().Segments())
	}
	equal(t, "segments under a claim", segmentsAfter(put("x", 1)), trickleRun+1)
	w.pass(2 * minClaim)
	equal(t, "segments after it", segmentsAfter(put("y", 1)), 1)
}

func TestSustainedReplacementsKeepSegmentsFewAndSpaceSmall(t *testing.T) {
	w := newWorld(t)
	p, random, want := w.process(Options{}), rand.New(rand.NewPCG(1, 1)), map[string]string{}
	for i := range 2500 {
		id := fmt.Sprint(random.IntN(800))
		want[id] = fmt.Sprint(random.Uint64(), " ", i)
		p.apply(put(id, want[id]))
		p.settle()
		if segments := len(p.cached().entries); segments > 2*trickleRun {
			t.Fatalf("%d segments after %d puts", segments, i)
		}
	}
	w.holdsExactly(want)
	churned, err := p.Stats(w.ctx)
	w.ok(err)
	w.ok(p.Merge(w.ctx))
	merged, err := p.Stats(w.ctx)
	w.ok(err)
	if churned.Size > 2*merged.Size {
		t.Errorf("%d bytes, and %d once merged", churned.Size, merged.Size)
	}
	w.collect()
	equal(t, "orphans", w.orphans(), 0)
}

func TestShortCommandsMergeBeforeTheyExit(t *testing.T) {
	w := newWorld(t)
	for i := range 50 {
		p := w.process(Options{})
		p.apply(put(fmt.Sprint(i), 1))
		p.catalog.Close(w.ctx)
	}
	if segments := len(w.manual().reader().Segments()); segments > 2*trickleRun {
		t.Errorf("%d segments", segments)
	}
}

func TestWritersThatNeverMergeInTheBackgroundAreMadeTo(t *testing.T) {
	w := newWorld(t)
	p := w.manual()
	for i := range 3 * congested {
		p.apply(put(fmt.Sprint(i), 1))
	}
	if segments := len(p.reader().Segments()); segments > congested {
		t.Errorf("%d segments", segments)
	}
	equal(t, "documents", len(w.contents()), 3*congested)
}

func TestMergePolicy(t *testing.T) {
	const kib, mib = 1 << 10, 1 << 20
	revision := int64(0)
	// segments describes count segments from each of several commits.
	segments := func(commits, count int, size int64) (entries []entry) {
		for range commits {
			revision++
			for range count {
				entries = append(entries, entry{Info: segment.Info{Docs: 900, Size: size}, revision: revision, commits: 1})
			}
		}
		return entries
	}
	wasted := segments(1, 1, 50*mib)
	wasted[0].deleted = 301
	huge := segments(tierWidth, 1, 2*mib)
	huge[0].Tokens, huge[9].Tokens = segment.MaxTokens/2, segment.MaxTokens/2
	for name, c := range map[string]struct {
		entries []entry
		want    plan
	}{
		"one bulk load":           {segments(1, 30, 40*mib), nil},
		"puts after a load":       {append(segments(1, 6, 40*mib), segments(trickleRun, 1, kib)...), span(6, 6+trickleRun)},
		"a few puts":              {segments(trickleRun-1, 1, kib), nil},
		"nine bulk requests":      {segments(9, 1, 2*mib), nil},
		"ten after a merged tier": {append(segments(1, 1, 20*mib), segments(10, 1, 2*mib)...), span(1, 11)},
		"a third deleted":         {wasted, plan{0}},
		"a crowd from one load":   {segments(1, crowded+1, 10*mib), span(0, tierWidth)},
		"too many tokens for one": {huge, nil},
	} {
		p := planner{entries: c.entries, free: func(*entry) bool { return true }, limit: maxAutomaticMerge}
		equal(t, name, fmt.Sprint(p.due()), fmt.Sprint(c.want))
	}
}
