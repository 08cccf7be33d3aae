package index

import (
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lucandra/lucandra/schema"
	"github.com/lucandra/lucandra/store/storetest"
)

func badOp(id string) Op { return Op{Document: schema.Document{ID: id, Source: []byte(`{"v":`)}} }

func describe(outcomes []Outcome) string {
	words := make([]string, len(outcomes))
	for i, o := range outcomes {
		switch {
		case errors.Is(o.Err, ErrConflict):
			words[i] = "conflict"
		case isBadDocument(o.Err):
			words[i] = "bad"
		case o.Stale:
			words[i] = "stale"
		case o.Existed:
			words[i] = "existed"
		default:
			words[i] = "new"
		}
	}
	return strings.Join(words, " ")
}

func TestOutcomes(t *testing.T) {
	absent := Condition{Absent: true}
	for _, c := range []struct {
		name           string
		ops            []Op
		outcomes, want string
	}{
		{"the last op wins", []Op{put("a", 1), put("b", 1), put("a", 2)}, "new new existed", "b=1 a=2"},
		{"delete", []Op{put("a", 1), del("a"), del("a"), del("b")}, "new existed new new", ""},
		{"put after delete", []Op{put("a", 1), del("a"), only(put("a", 2), absent)}, "new existed new", "a=2"},
		{"absent", []Op{only(put("a", 1), absent), only(put("a", 2), absent)}, "new conflict", "a=1"},
		{"revision of nothing", []Op{only(put("a", 1), Condition{Revision: 1})}, "conflict", ""},
		{"not after", []Op{only(put("a", 1), Condition{NotAfter: -1}), only(del("a"), Condition{NotAfter: -1})}, "new conflict", "a=1"},
		{"the higher version wins", []Op{versioned(put("a", 1), 5), versioned(put("a", 2), 4), versioned(put("a", 3), 5), versioned(put("a", 4), 6)},
			"new stale stale existed", "a=4"},
		{"no version always wins", []Op{versioned(put("a", 1), 5), put("a", 2), versioned(put("a", 3), 1)}, "new existed existed", "a=3"},
		{"a delete comes before its put", []Op{versioned(del("a"), 5), versioned(put("a", 1), 4)}, "new stale", ""},
		{"a put outranks a tombstone", []Op{versioned(del("a"), 5), versioned(put("a", 1), 6), versioned(del("a"), 5)}, "new new stale", "a=1"},
		{"a plain delete keeps the version", []Op{versioned(put("a", 1), 5), del("a"), del("a"), versioned(put("a", 1), 5)}, "new existed new stale", ""},
		{"a bad document replaces nothing", []Op{put("a", 1), badOp("a"), badOp("b"), only(put("b", 1), absent)}, "new bad bad new", "a=1 b=1"},
		{"bad ids, sources and versions", []Op{put("", 1), {Document: schema.Document{ID: "a"}}, versioned(put("a", 1), -1)}, "bad bad bad", ""},
	} {
		for _, perCommit := range []int{1, len(c.ops)} {
			t.Run(fmt.Sprint(c.name, "/", perCommit), func(t *testing.T) {
				w := newWorld(t)
				var all []Outcome
				for from := 0; from < len(c.ops); from += perCommit {
					p := w.manual()
					outcomes, err := p.ApplyEach(w.ctx, c.ops[from:from+perCommit]...)
					w.ok(err)
					all = append(all, outcomes...)
					w.ok(p.Merge(w.ctx))
				}
				equal(t, "outcomes", describe(all), c.outcomes)
				w.holds(c.want)
			})
		}
	}
}

func TestAFailedBatchLeavesNoTrace(t *testing.T) {
	w := newWorld(t)
	p := w.manual()
	p.apply(put("a", 1))
	novel := Op{Document: schema.Document{ID: "b", Source: []byte(`{"novel":1}`)}}
	for _, failing := range []Op{badOp("c"), only(put("a", 2), Condition{Revision: 99})} {
		outcomes, err := p.Apply(w.ctx, novel, failing, del("a"))
		if err == nil || !errors.Is(err, outcomes[1].Err) || outcomes[0] != (Outcome{}) || outcomes[2] != (Outcome{}) {
			t.Fatalf("got %+v, %v", outcomes, err)
		}
	}
	w.holds("a=1")
	equal(t, "fields", len(p.reader().Schema().Fields()), 1)
	equal(t, "version", p.reader().Version(), 1)
}

func TestRevisionsSurviveMergesAndGuardWrites(t *testing.T) {
	w := newWorld(t)
	p := w.manual()
	revision := p.apply(put("a", 1))[0].Revision
	p.apply(put("b", 1))
	w.ok(p.Merge(w.ctx))
	equal(t, "revision", p.get("a").Revision, revision)
	p.apply(only(put("a", 2), Condition{Revision: revision}))
	_, err := p.Apply(w.ctx, only(put("a", 3), Condition{Revision: revision}))
	w.fails(err, ErrConflict)
	w.holds("b=1 a=2")
}

func TestAPutToASmallIndexIsOneSwap(t *testing.T) {
	p := newWorld(t).process(Options{})
	p.apply(put("a", 1))
	p.faults.Reset()
	p.apply(put("a", 2))
	equal(t, "round trips", p.faults.RoundTrips(), 1)
}

func TestACachedManifestNeverDecidesAFailureOrANoOp(t *testing.T) {
	w := newWorld(t)
	p, other := w.manual(), w.manual()
	p.apply(put("a", 1))
	other.apply(del("a"))
	p.apply(only(put("a", 2), Condition{Absent: true}))
	other.apply(put("b", 1))
	equal(t, "outcome", describe(p.apply(del("b"))), "existed")
	w.holds("a=2")
}

func TestTheLoserOfARaceRebasesWithoutUploadingAgain(t *testing.T) {
	w := newWorld(t)
	p, other := w.manual(), w.manual()
	p.apply(puts("", 3, "old")...)
	p.once(storetest.OpSwap, func() { other.apply(del("1"), put("0", "other")) })
	p.apply(Op{Document: bulky("0", "mine")})
	equal(t, "objects written", p.faults.Calls(storetest.OpFinish), 1)
	w.holds("2=old 0=mine")

	p.once(storetest.OpSwap, func() { other.apply(put("new", "other")) })
	_, err := p.Apply(w.ctx, only(Op{Document: bulky("new", "mine")}, Condition{Absent: true}))
	w.fails(err, ErrConflict)
	equal(t, "orphans", w.orphans(), 0)
}

func TestManyDeletionsAreSpilledOnceAndLaterOnesRide(t *testing.T) {
	w := newWorld(t)
	p, other := w.manual(), w.manual()
	p.apply(puts("", 3*spillAt, 1)...)
	var deletes []Op
	for i := range 2 * spillAt {
		deletes = append(deletes, del(fmt.Sprint(i)))
	}
	p.faults.Reset()
	p.once(storetest.OpSwap, func() { other.apply(del(fmt.Sprint(2 * spillAt))) })
	p.apply(deletes...)
	equal(t, "bitmaps written", p.faults.Calls(storetest.OpFinish), 1)
	equal(t, "riding", len(p.reader().manifest.entries[0].riding), 1)
	equal(t, "documents", len(w.contents()), spillAt-1)

	cold := w.manual()
	cold.reader()
	equal(t, "round trips to open", cold.faults.RoundTrips(), 2)
}

func TestASpilledBitmapIsNotReusedWhenSomeOfItsDeletionsNoLongerApply(t *testing.T) {
	w := newWorld(t)
	p := w.manual()
	p.apply(puts("", 3*spillAt, 1)...)
	chosen := make([]uint32, 2*spillAt)
	for doc := range chosen {
		chosen[doc] = uint32(doc)
	}
	p.once(storetest.OpSwap, func() {
		w.manual().apply(put("other", 1))
		chosen = chosen[1:]
	})
	_, err := p.DeleteSelected(w.ctx, func(_ context.Context, r *Reader, yield func(*Segment, []uint32) error) error {
		return yield(r.Segments()[0], chosen)
	})
	w.ok(err)
	equal(t, "first document", w.contents()[0], "0=1")
	equal(t, "orphans", w.orphans(), 0)
}

func TestAnUncertainSwapIsSettledByItsToken(t *testing.T) {
	for name, c := range map[string]struct {
		fault  storetest.Fault
		others int
		err    error
	}{
		"failed":            {storetest.Fail, 0, nil},
		"failed and beaten": {storetest.Fail, 2, nil},
		"applied":           {storetest.LoseReply, 2, nil},
		"applied late":      {storetest.Postpone, 0, nil},
		"applied long ago":  {storetest.LoseReply, maxTokens, ErrUnknownOutcome},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			p, other := w.manual(), w.manual()
			swaps, others := 0, c.others
			p.faults.Inject = func(_ context.Context, call storetest.Call) storetest.Fault {
				if call.Op == storetest.OpSwap {
					p.faults.Deliver()
					if swaps++; swaps == 1 {
						return c.fault
					}
				}
				for ; swaps > 0 && others > 0; others-- {
					other.apply(put("b", 1))
				}
				return storetest.None
			}
			_, err := p.Apply(w.ctx, only(put("a", 1), Condition{Absent: true}))
			w.fails(err, c.err)
			equal(t, "value", valueOf(other.get("a")), "1")
		})
	}
}

func TestAStoreThatIsDownGivesUnknownOnlyIfASwapWasSent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t)
		p := w.manual()
		p.apply(put("a", 1))
		p.faults.Inject = func(context.Context, storetest.Call) storetest.Fault { return storetest.Fail }
		_, err := p.Apply(w.ctx, put("a", 2))
		w.fails(err, ErrUnknownOutcome)
		w.fails(err, storetest.ErrInjected)
		if _, err = p.Apply(w.ctx, Op{Document: bulky("a", 3)}); err == nil || errors.Is(err, ErrUnknownOutcome) {
			t.Fatalf("a write whose rows were refused gave %v", err)
		}
		p.faults.Inject = nil
		p.apply(put("b", 1))
		w.holds("a=1 b=1")
	})
}

func slowSwaps(p *process) {
	p.faults.Inject = func(_ context.Context, call storetest.Call) storetest.Fault {
		if call.Op == storetest.OpSwap {
			time.Sleep(time.Millisecond)
		}
		return storetest.None
	}
}

func TestConcurrentCallsShareCommitsButNotFailures(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t)
		p := w.manual()
		slowSwaps(p)
		want := map[string]string{}
		var calls sync.WaitGroup
		for i := range 256 {
			id, bad := fmt.Sprint(i), i%50 == 7
			ops := []Op{put(id, i)}
			if bad {
				ops = append(ops, badOp("bad"+id))
			} else {
				want[id] = id
			}
			calls.Go(func() {
				if _, err := p.Apply(w.ctx, ops...); isBadDocument(err) != bad || !bad && err != nil {
					t.Errorf("call %d: %v", i, err)
				}
			})
		}
		calls.Wait()
		if swaps := p.faults.Calls(storetest.OpSwap); swaps > 3 {
			t.Errorf("%d swaps", swaps)
		}
		w.holdsExactly(want)
	})
}

func TestConcurrentWritesOfOneIDGetDifferentRevisions(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newWorld(t).manual()
		slowSwaps(p)
		var revisions sync.Map
		var calls sync.WaitGroup
		for i := range 20 {
			calls.Go(func() {
				outcomes, err := p.Apply(p.ctx, put("a", i))
				if err != nil {
					t.Error(err)
				} else if _, shared := revisions.LoadOrStore(outcomes[0].Revision, i); shared {
					t.Errorf("revision %d was given twice", outcomes[0].Revision)
				}
			})
		}
		calls.Wait()
	})
}

func TestACallerThatGivesUpLeavesTheOthersAlone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t)
		p := w.manual()
		slowSwaps(p)
		var calls sync.WaitGroup
		call := func(id string, patience time.Duration, want error, unknown bool) {
			calls.Go(func() {
				ctx, cancel := context.WithTimeout(w.ctx, patience)
				defer cancel()
				if _, err := p.Apply(ctx, put(id, 1)); !errors.Is(err, want) || errors.Is(err, ErrUnknownOutcome) != unknown {
					t.Errorf("%s: %v", id, err)
				}
			})
			synctest.Wait()
		}
		call("first", time.Hour, nil, false)
		call("queued", 500*time.Microsecond, context.DeadlineExceeded, false)
		call("sent", 1500*time.Microsecond, context.DeadlineExceeded, true)
		call("patient", time.Hour, nil, false)
		calls.Wait()
		w.holds("first=1 sent=1 patient=1")
	})
}

func TestABusyProcessDoesNotStarveASlowerOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t)
		busy, slow := w.manual(), w.manual()
		slowSwaps(busy)
		slow.faults.Inject = func(context.Context, storetest.Call) storetest.Fault {
			time.Sleep(1100 * time.Microsecond)
			return storetest.None
		}
		ctx, stop := context.WithTimeout(w.ctx, 2*time.Second)
		var writing sync.WaitGroup
		writing.Go(func() {
			for ctx.Err() == nil {
				_, _ = busy.Apply(ctx, put("busy", 1))
			}
		})
		_, err := slow.Apply(ctx, put("slow", 1))
		stop()
		writing.Wait()
		time.Sleep(time.Second)
		w.ok(err)
	})
}

func TestDeleteSelectedSeesTheWritesThatBeatIt(t *testing.T) {
	w := newWorld(t)
	p, other := w.manual(), w.manual()
	p.apply(put("a", 1), versioned(put("b", 1), 5))
	p.once(storetest.OpSwap, func() { other.apply(put("c", 1), del("a")) })
	deleted, err := p.DeleteSelected(w.ctx, everything)
	w.ok(err)
	equal(t, "deleted", deleted, 2)
	equal(t, "a redelivered write", describe(p.apply(versioned(put("b", 1), 5))), "stale")
	w.holds("")
}

func TestBatchesFindTheirIDsThroughAFilter(t *testing.T) {
	w := newWorld(t)
	p := w.manual()
	const docs = 4000
	p.apply(puts("old", docs, 1)...)
	s := p.reader().segments[0].Segment
	filter, err := filterFor(w.ctx, p.source(), s, minFilteredIDs)
	equal(t, "a filter is built for one small batch", filter != nil || err != nil, false)

	for i, outcome := range p.apply(append(puts("old", docs/2, 2), puts("new", docs/2, 2)...)...) {
		equal(t, "existed", outcome.Existed, i < docs/2)
	}
	filter, err = filterFor(w.ctx, p.source(), s, minFilteredIDs)
	w.ok(err)
	passed := 0
	for i := range docs {
		if filter.mayHave(maphash.String(idSeed, fmt.Sprint("absent", i))) {
			passed++
		}
	}
	if passed > docs/20 {
		t.Errorf("%d of %d absent ids pass the filter", passed, docs)
	}
}
