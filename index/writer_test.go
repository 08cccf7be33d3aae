package index

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/lucandra/lucandra/schema"
	"github.com/lucandra/lucandra/store/storetest"
)

func TestTheLastOperationWinsWhateverTheThreadsMemoryAndSizes(t *testing.T) {
	for seed := range uint64(12) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			random, w, want := rand.New(rand.NewPCG(seed, 0)), newWorld(t), map[string]string{}
			for round, size := range []int{1500, 10, 3, 1500} {
				var ops []Op
				var expected Summary
				for i := range size {
					id := fmt.Sprint(random.IntN(1000))
					_, existed := want[id]
					if random.IntN(5) == 0 {
						ops = append(ops, del(id))
						delete(want, id)
						continue
					}
					want[id] = fmt.Sprint(round, ".", i)
					if ops = append(ops, put(id, want[id])); existed {
						expected.Replaced++
					} else {
						expected.Added++
					}
				}
				before := len(w.contents())
				got := w.manual().load(WriterOptions{Threads: 1 + random.IntN(4), Memory: 8 << 10 << random.IntN(8)}, ops...)
				w.holdsExactly(want)
				equal(t, "documents given", got.Added+got.Replaced, expected.Added+expected.Replaced)
				equal(t, "documents by the summary", before+got.Added-got.Deleted, len(want))
			}
		})
	}
}

func TestOneThreadKeepsInputOrderAndSoDoesMerge(t *testing.T) {
	w := newWorld(t)
	p := w.manual()
	var want []string
	for i := range 2000 {
		want = append(want, fmt.Sprint(i, "=x"))
	}
	p.load(WriterOptions{Threads: 1, Memory: 20 << 10}, puts("", len(want), "x")...)
	if len(p.reader().Segments()) < 2 || !slices.Equal(w.contents(), want) {
		t.Fatal("the load is in one segment, or out of order")
	}
	w.ok(p.Merge(w.ctx))
	if len(p.reader().Segments()) != 1 || !slices.Equal(w.contents(), want) {
		t.Fatal("the merge left several segments, or changed the order")
	}
}

func TestALoadOfVeryManySegmentsMergesThemItself(t *testing.T) {
	w := newWorld(t)
	p := w.manual()
	p.apply(put("gone", 1))
	ops := slices.Concat(puts("", maxSegments, "old"), []Op{del("gone"), del("3")}, puts("", 2, "new"))
	got := p.load(WriterOptions{Threads: 1, Memory: 1}, ops...)
	equal(t, "summary", got, Summary{Added: maxSegments, Replaced: 2, Deleted: 2})
	equal(t, "documents", len(w.contents()), maxSegments-1)
	equal(t, "orphans", w.orphans(), 0)
}

func TestBadRecordsAreReportedInInputOrder(t *testing.T) {
	feed := func(w *Writer) error {
		for line := 1; line <= 3000; line++ {
			doc := document(fmt.Sprint(line), line)
			doc.Place = schema.Place{File: "f", Line: line}
			var err error
			switch line {
			case 2000, 2002, 2990:
				doc.Source = nil
				err = w.Add(doc)
			case 2001:
				err = w.Reject(&schema.DocumentError{Place: doc.Place, Err: errors.New("unreadable")})
			default:
				err = w.Add(doc)
			}
			if err != nil {
				return err
			}
		}
		return nil
	}
	lineOf := func(err error) int {
		bad, _ := errors.AsType[*schema.DocumentError](err)
		return bad.Place.Line
	}
	for _, threads := range []int{1, 4} {
		w := newWorld(t)
		p, options := w.manual(), WriterOptions{Threads: threads, Memory: 64 << 10}
		strict := p.stream(options)
		equal(t, "first bad line", lineOf(feed(strict)), 2000)
		_, err := strict.Commit(w.ctx)
		equal(t, "bad line of the commit", lineOf(err), 2000)
		w.holds("")
		equal(t, "orphans", w.orphans(), 0)

		var lines []int
		options.OnBad = func(err error) error {
			lines = append(lines, lineOf(err))
			return nil
		}
		lenient := p.stream(options)
		w.ok(feed(lenient))
		summary, err := lenient.Commit(w.ctx)
		w.ok(err)
		equal(t, "bad lines", fmt.Sprint(lines), "[2000 2001 2002 2990]")
		equal(t, "summary", summary, Summary{Added: 2996, Skipped: 4})
	}
}

func TestALoadHonoursVersions(t *testing.T) {
	w := newWorld(t)
	p := w.manual()
	p.apply(versioned(put("a", "old"), 5), versioned(put("b", "old"), 5), versioned(del("c"), 5), versioned(put("e", "old"), 5))
	got := p.load(WriterOptions{}, versioned(put("a", "new"), 4), versioned(put("b", "new"), 6), versioned(put("c", "new"), 5),
		versioned(put("d", "high"), 9), versioned(put("d", "low"), 8), del("e"))
	equal(t, "summary", got, Summary{Added: 1, Replaced: 1, Deleted: 1, Stale: 3})
	equal(t, "a write below a deleted version", describe(p.apply(versioned(put("e", "late"), 4))), "stale")
	w.holds("a=old b=new d=high")
}

func TestALoadRebasesOverWritesAndMerges(t *testing.T) {
	w := newWorld(t)
	p, other := w.manual(), w.manual()
	p.apply(put("a", "old"), put("b", "old"), put("c", "old"))
	p.once(storetest.OpSwap, func() {
		other.apply(put("d", "other"), del("b"), put("e", "other"))
		w.ok(other.Merge(w.ctx))
	})
	got := p.load(WriterOptions{}, put("a", "load"), Op{Document: bulky("d", "load")})
	equal(t, "summary", got, Summary{Replaced: 2})
	equal(t, "objects written", p.faults.Calls(storetest.OpFinish), 1)
	w.holds("c=old e=other a=load d=load")
}

func TestSyncRemovesOnlyItsOwnOldDocuments(t *testing.T) {
	w := newWorld(t)
	p, other := w.manual(), w.manual()
	from := func(origin string, op Op) Op {
		op.Origin = origin
		return op
	}
	first := p.stream(WriterOptions{Sync: "t"}, put("kept", 1), put("gone", 1), put("raced", 1), put("early", 1), put("touched", 1))
	other.apply(from("t", put("early", "other")), from("u", put("foreign", 1)), put("manual", 1))
	_, err := first.Commit(w.ctx)
	w.ok(err)
	equal(t, "a write made while a new index was loaded", valueOf(p.get("early")), "other")

	second := p.stream(WriterOptions{Sync: "t"}, put("kept", 2), put("raced", 2), put("early", 2))
	other.apply(from("t", put("raced", "other")), from("t", put("touched", "other")))
	w.ok(other.Merge(w.ctx))
	summary, err := second.Commit(w.ctx)
	w.ok(err)
	equal(t, "summary", summary, Summary{Replaced: 2, Deleted: 1, Stale: 1})
	equal(t, "origin", p.get("kept").Origin, "t")
	w.holds("foreign=1 manual=1 raced=other touched=other kept=2 early=2")
}

func TestAFullDiskOrACancelledLoadLeavesTheLastCommit(t *testing.T) {
	for _, threads := range []int{1, 3} {
		for _, cancelled := range []bool{false, true} {
			w := newWorld(t)
			p := w.manual()
			p.apply(put("a", 1))
			ctx, cancel := context.WithCancel(w.ctx)
			p.faults.Inject = func(_ context.Context, call storetest.Call) storetest.Fault {
				switch {
				case call.Op != storetest.OpFinish || p.faults.Calls(storetest.OpFinish) < 12:
				case cancelled:
					cancel()
				default:
					return storetest.Fail
				}
				return storetest.None
			}
			writer, err := p.Writer(ctx, WriterOptions{Threads: threads, Memory: 30})
			w.ok(err)
			for i := 0; i < 100 && err == nil; i++ {
				err = writer.Add(bulky(fmt.Sprint(i), i))
			}
			_, err = writer.Commit(w.ctx)
			w.fails(err, map[bool]error{true: context.Canceled, false: storetest.ErrInjected}[cancelled])
			cancel()
			w.holds("a=1")
			equal(t, "orphans", w.orphans(), 0)
		}
	}
}

func TestAWriterEndsWithItsCommit(t *testing.T) {
	w := newWorld(t)
	writer := w.manual().stream(WriterOptions{}, Op{Document: bulky("a", 1)})
	_, err := writer.Commit(w.ctx)
	w.ok(err)
	w.fails(writer.Add(document("b", 1)), ErrClosed)
	_, err = writer.Commit(w.ctx)
	w.fails(err, ErrClosed)
	writer.Abort()
	w.holds("a=1")
}

func TestAddAllocatesNothing(t *testing.T) {
	w := newWorld(t)
	writer, doc := w.manual().stream(WriterOptions{Threads: 1}), document("a", "some words")
	equal(t, "allocations", testing.AllocsPerRun(5000, func() { w.ok(writer.Add(doc)) }), 0)
}
