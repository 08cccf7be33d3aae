package index

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/lucandra/lucandra/schema"
	"github.com/lucandra/lucandra/store"
	"github.com/lucandra/lucandra/store/memory"
	"github.com/lucandra/lucandra/store/storetest"
)

const testIndex = "inbox"

// world is one store and one clock, which processes share.
type world struct {
	t      *testing.T
	ctx    context.Context
	store  *memory.Store
	offset atomic.Int64
}

// process is a catalog with its own cache and its own faults.
type process struct {
	*Index
	*world
	faults *storetest.Faulty
}

func newWorld(t *testing.T) *world { return &world{t: t, ctx: t.Context(), store: memory.New()} }

func (w *world) now() time.Time {
	return time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC).Add(time.Duration(w.offset.Load()))
}

func (w *world) pass(d time.Duration) { w.offset.Add(int64(d)) }

func (w *world) process(options Options) *process {
	faults := &storetest.Faulty{Store: w.store}
	options.Clock = w.now
	c, err := NewCatalog(faults, options)
	w.ok(err)
	w.t.Cleanup(func() { c.Close(context.Background()) })
	return &process{c.Index(testIndex), w, faults}
}

func (w *world) manual() *process { return w.process(Options{ManualMerge: true}) }

func (w *world) ok(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w *world) fails(err, want error) {
	w.t.Helper()
	if !errors.Is(err, want) {
		w.t.Fatalf("got error %v, want %v", err, want)
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s: got %+v, want %+v", what, got, want)
	}
}

func document(id string, value any) schema.Document {
	return schema.Document{ID: id, Source: fmt.Appendf(nil, `{"v":"%v"}`, value)}
}

// noise is text that no compression takes below three quarters of its length.
var noise = sync.OnceValue(func() []byte {
	random := make([]byte, maxInlineEstimate+40<<10)
	_, _ = rand.NewChaCha8([32]byte{}).Read(random)
	return base64.StdEncoding.AppendEncode(nil, random)
})

func padded(id string, value any, size int) schema.Document {
	return schema.Document{ID: id, Source: fmt.Appendf(nil, `{"v":"%v","noise":{"$codec":"%s"}}`, value, noise()[:size])}
}

// bulky returns a document that is too large to be inline.
func bulky(id string, value any) schema.Document { return padded(id, value, maxInlineSegment*3/2) }

// huge returns a document that is not read with its segment's directory.
func huge(id string, value any) schema.Document { return padded(id, value, len(noise())) }

func valueOf(doc schema.Document) string {
	var fields struct{ V string }
	_ = json.Unmarshal(doc.Source, &fields)
	return fields.V
}

func put(id string, value any) Op { return Op{Document: document(id, value)} }
func del(id string) Op            { return Op{Document: schema.Document{ID: id}, Delete: true} }

func versioned(op Op, version int64) Op {
	op.Version = version
	return op
}

func only(op Op, c Condition) Op {
	op.If = c
	return op
}

func puts(prefix string, count int, value any) []Op {
	ops := make([]Op, count)
	for i := range ops {
		ops[i] = put(fmt.Sprint(prefix, i), value)
	}
	return ops
}

func (p *process) apply(ops ...Op) []Outcome {
	p.t.Helper()
	outcomes, err := p.Apply(p.ctx, ops...)
	p.ok(err)
	return outcomes
}

func (p *process) load(options WriterOptions, ops ...Op) Summary {
	p.t.Helper()
	w := p.stream(options, ops...)
	summary, err := w.Commit(p.ctx)
	p.ok(err)
	return summary
}

func (p *process) stream(options WriterOptions, ops ...Op) *Writer {
	p.t.Helper()
	w, err := p.Writer(p.ctx, options)
	p.ok(err)
	p.t.Cleanup(w.Abort)
	for _, op := range ops {
		if op.Delete {
			p.ok(w.Delete(op.ID))
		} else {
			p.ok(w.Add(op.Document))
		}
	}
	return w
}

func (p *process) reader() *Reader {
	p.t.Helper()
	r, err := p.Reader(p.ctx)
	p.ok(err)
	return r
}

func (p *process) get(id string) schema.Document {
	p.t.Helper()
	doc, err := p.reader().Get(p.ctx, id)
	p.ok(err)
	return doc
}

// settle waits for the background work.
func (p *process) settle() { p.catalog.chores.running.Wait() }

// once runs a function before the process's next call of a kind.
func (p *process) once(op storetest.Op, do func()) {
	var done atomic.Bool
	p.faults.Inject = func(_ context.Context, call storetest.Call) storetest.Fault {
		if call.Op == op && !done.Swap(true) {
			do()
		}
		return storetest.None
	}
}

// contents checks the index from a new process, and returns its documents as "id=value", in order.
func (w *world) contents() []string {
	w.t.Helper()
	p := w.manual()
	w.ok(p.Check(w.ctx))
	var all []string
	for doc, err := range p.reader().Documents(w.ctx) {
		w.ok(err)
		all = append(all, doc.ID+"="+valueOf(doc))
	}
	count, err := p.reader().Count(w.ctx)
	w.ok(err)
	equal(w.t, "count", count, len(all))
	return all
}

func (w *world) holds(want string) {
	w.t.Helper()
	equal(w.t, "documents", strings.Join(w.contents(), " "), want)
}

func (w *world) holdsExactly(want map[string]string) {
	w.t.Helper()
	got := map[string]string{}
	for _, pair := range w.contents() {
		id, value, _ := strings.Cut(pair, "=")
		got[id] = value
	}
	if !maps.Equal(got, want) {
		w.t.Fatalf("the index has %d documents that are not the %d expected", len(got), len(want))
	}
}

// collect lets two grace periods pass, with a sweep after each.
func (w *world) collect() {
	w.t.Helper()
	p := w.manual()
	for range 2 {
		w.pass(DefaultGracePeriod)
		w.ok(p.catalog.GC(w.ctx))
	}
}

// unlisted compares the stored objects with those that the manifest lists.
func unlisted(s *memory.Store) (orphans, missing int, err error) {
	stored, err := s.Manifest(context.Background(), testIndex)
	if err != nil {
		return 0, 0, err
	}
	m, err := decodeManifest(stored, nil)
	if err != nil {
		return 0, 0, err
	}
	listed := m.objects()
	missing = len(listed)
	for _, object := range s.Objects(testIndex) {
		if listed[object] {
			missing--
		} else {
			orphans++
		}
	}
	return orphans, missing, nil
}

func (w *world) orphans() int {
	w.t.Helper()
	orphans, missing, err := unlisted(w.store)
	w.ok(err)
	equal(w.t, "listed objects that are missing", missing, 0)
	return orphans
}

func TestAnIndexExistsFromItsFirstWriteUntilItIsDropped(t *testing.T) {
	w := newWorld(t)
	p := w.manual()
	expect := func(want bool) {
		t.Helper()
		exists, err := p.Exists(w.ctx)
		w.ok(err)
		equal(t, "exists", exists, want)
		listed := false
		for name, err := range p.catalog.Indexes(w.ctx) {
			w.ok(err)
			listed = name == testIndex
		}
		equal(t, "listed", listed, want)
	}
	w.holds("")
	p.apply(del("a"))
	w.ok(p.Drop(w.ctx))
	w.ok(p.Merge(w.ctx))
	w.ok(p.GC(w.ctx))
	equal(t, "swaps of calls that change nothing", p.faults.Calls(storetest.OpSwap), 0)
	p.stream(WriterOptions{Memory: 1}, Op{Document: bulky("a", 1)}).Abort()
	expect(false)

	w.ok(p.Create(w.ctx, nil))
	expect(true)
	w.fails(w.manual().Create(w.ctx, nil), ErrExists)
	w.ok(w.manual().Drop(w.ctx))
	expect(false)
	p.apply(put("a", 1))
	expect(true)
}

func TestBadIndexNamesAreRefused(t *testing.T) {
	w := newWorld(t)
	for _, name := range []string{"", strings.Repeat("x", 256), "\xff"} {
		ix := w.manual().catalog.Index(name)
		_, err := ix.Apply(w.ctx, put("a", 1))
		w.fails(err, store.ErrLimit)
		_, err = ix.Reader(w.ctx)
		w.fails(err, store.ErrLimit)
	}
}

func TestMemoryIsBoundedByTheCacheAndNotByTheIndexes(t *testing.T) {
	w := newWorld(t)
	const limit = 256 << 10
	c := w.process(Options{CacheSize: limit}).catalog
	for i := range 2000 {
		_, err := c.Index(fmt.Sprint(i)).Apply(w.ctx, put("a", i))
		w.ok(err)
	}
	r, err := c.Index("7").Reader(w.ctx)
	w.ok(err)
	doc, err := r.Get(w.ctx, "a")
	w.ok(err)
	equal(t, "value", valueOf(doc), "7")
	if size := c.cache.Size(); size > limit {
		t.Errorf("the cache holds %d bytes", size)
	}
	for active := 1; active > 0; time.Sleep(time.Millisecond) {
		c.mu.Lock()
		active = len(c.active)
		c.mu.Unlock()
		w.ok(w.ctx.Err())
	}
}

func TestACacheTooSmallForAnythingStillWorks(t *testing.T) {
	w := newWorld(t)
	p := w.process(Options{CacheSize: 1})
	for i := range 20 {
		p.apply(Op{Document: bulky(fmt.Sprint(i%2), i)})
	}
	p.settle()
	w.holds("0=18 1=19")
}

func TestWritesAfterCloseAreRefused(t *testing.T) {
	w := newWorld(t)
	p := w.manual()
	p.catalog.Close(w.ctx)
	_, err := p.Apply(w.ctx, put("a", 1))
	w.fails(err, ErrClosed)
}
