package storetest

import (
	"context"
	"errors"
	"iter"
	"slices"
	"sync"

	"github.com/lucandra/lucandra/store"
)

// ErrInjected is the error of a call that a Fault made fail.
var ErrInjected = errors.New("injected fault")

// Op names a method of store.Store or store.ObjectWriter.
type Op string

// The calls that a Faulty store sees. Create and Abort do not reach a store's rows and are not among them.
const (
	OpManifest         Op = "Manifest"
	OpSwap             Op = "Swap"
	OpManifests        Op = "Manifests"
	OpWrite            Op = "Write"
	OpFinish           Op = "Finish"
	OpRead             Op = "Read"
	OpDelete           Op = "Delete"
	OpAddCandidates    Op = "AddCandidates"
	OpCandidates       Op = "Candidates"
	OpRemoveCandidates Op = "RemoveCandidates"
)

// Call describes a call that is about to be made.
type Call struct {
	Op      Op
	Index   string
	Version int64          // of a Swap
	Object  store.ObjectID // of a Write, Finish or Delete
	Rows    []store.RowRef // of a Read
	Level   store.Level    // of a Read
}

// Fault is what goes wrong with one call.
type Fault uint8

// The faults. One that makes no sense for a call acts as None.
const (
	None       Fault = iota
	Fail             // The call fails and has no effect.
	LoseReply        // The call has its effect, and fails.
	Postpone         // The call fails. A Swap, Delete or change of candidates has its effect at Deliver.
	LoseRows         // A Read finds none of its rows.
	DamageRows       // A Read returns each row with one bit flipped.
)

// Faulty wraps a store to inject faults and count calls. Set Store, and Inject if wanted.
type Faulty struct {
	store.Store
	// Inject chooses each call's fault. It runs before the call, with no lock held, so it may block
	// to pause or schedule the caller. It may be nil.
	Inject func(ctx context.Context, call Call) Fault

	mu         sync.Mutex
	calls      map[Op]int
	roundTrips int
	postponed  []func()
}

// Calls returns how many calls of a kind were made since Reset.
func (f *Faulty) Calls(op Op) int {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.calls[op]
}

// RoundTrips returns the longest chain of calls since Reset in which each began after the one
// before had ended. Writes of rows are pipelined, and count only through their Finish.
func (f *Faulty) RoundTrips() int {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.roundTrips
}

// Reset sets the counts to zero.
func (f *Faulty) Reset() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.calls, f.roundTrips = nil, 0
}

// Deliver gives the oldest postponed call its effect, and reports whether there was one.
func (f *Faulty) Deliver() bool {
	f.mu.Lock()
	if len(f.postponed) == 0 {
		f.mu.Unlock()
		return false
	}
	deliver := f.postponed[0]
	f.postponed = f.postponed[1:]
	f.mu.Unlock()
	deliver()
	return true
}

// run makes one call. The effect gets the fault, and must not share the caller's memory if it can be postponed.
func (f *Faulty) run(ctx context.Context, call Call, effect func(context.Context, Fault) error) error {
	defer f.count(call.Op)()
	fault := None
	if f.Inject != nil {
		fault = f.Inject(ctx, call)
	}
	switch fault {
	case Fail:
	case LoseReply:
		_ = effect(ctx, fault)
	case Postpone:
		if slices.Contains([]Op{OpSwap, OpDelete, OpAddCandidates, OpRemoveCandidates}, call.Op) {
			f.mu.Lock()
			defer f.mu.Unlock()
			f.postponed = append(f.postponed, func() { _ = effect(context.WithoutCancel(ctx), None) })
		}
	default:
		return effect(ctx, fault)
	}
	return ErrInjected
}

func (f *Faulty) count(op Op) (end func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.calls == nil {
		f.calls = map[Op]int{}
	}
	f.calls[op]++
	depth := f.roundTrips
	if op != OpWrite {
		depth++
	}
	return func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.roundTrips = max(f.roundTrips, depth)
	}
}

// ask makes a call that has a result, which a failure hides.
func ask[T any](ctx context.Context, f *Faulty, call Call, effect func(context.Context, Fault) (T, error)) (T, error) {
	result := new(T)
	err := f.run(ctx, call, func(ctx context.Context, fault Fault) (err error) {
		*result, err = effect(ctx, fault)
		return err
	})
	if err != nil {
		return *new(T), err
	}
	return *result, nil
}

// Manifest implements store.Store.
func (f *Faulty) Manifest(ctx context.Context, index string) (store.Manifest, error) {
	return ask(ctx, f, Call{Op: OpManifest, Index: index}, func(ctx context.Context, _ Fault) (store.Manifest, error) {
		return f.Store.Manifest(ctx, index)
	})
}

// Swap implements store.Store.
func (f *Faulty) Swap(ctx context.Context, index string, version int64, data []byte) (bool, error) {
	data = slices.Clone(data)
	return ask(ctx, f, Call{Op: OpSwap, Index: index, Version: version}, func(ctx context.Context, _ Fault) (bool, error) {
		return f.Store.Swap(ctx, index, version, data)
	})
}

// Manifests implements store.Store.
func (f *Faulty) Manifests(ctx context.Context) iter.Seq2[store.Manifest, error] {
	return func(yield func(store.Manifest, error) bool) {
		if err := f.run(ctx, Call{Op: OpManifests}, func(context.Context, Fault) error { return nil }); err != nil {
			yield(store.Manifest{}, err)
			return
		}
		f.Store.Manifests(ctx)(yield)
	}
}

// Read implements store.Store.
func (f *Faulty) Read(ctx context.Context, index string, rows []store.RowRef, level store.Level) ([][]byte, error) {
	call := Call{Op: OpRead, Index: index, Rows: rows, Level: level}
	return ask(ctx, f, call, func(ctx context.Context, fault Fault) ([][]byte, error) {
		found, err := f.Store.Read(ctx, index, rows, level)
		for i, row := range found {
			if fault == LoseRows {
				found[i] = nil
			} else if fault == DamageRows && len(row) > 0 {
				row[len(row)/2] ^= 1
			}
		}
		return found, err
	})
}

// Delete implements store.Store.
func (f *Faulty) Delete(ctx context.Context, index string, object store.ObjectID) error {
	return f.run(ctx, Call{Op: OpDelete, Index: index, Object: object}, func(ctx context.Context, _ Fault) error {
		return f.Store.Delete(ctx, index, object)
	})
}

// AddCandidates implements store.Store.
func (f *Faulty) AddCandidates(ctx context.Context, index string, candidates []store.Candidate) error {
	candidates = slices.Clone(candidates)
	return f.run(ctx, Call{Op: OpAddCandidates, Index: index}, func(ctx context.Context, _ Fault) error {
		return f.Store.AddCandidates(ctx, index, candidates)
	})
}

// Candidates implements store.Store.
func (f *Faulty) Candidates(ctx context.Context, index string) ([]store.Candidate, error) {
	return ask(ctx, f, Call{Op: OpCandidates, Index: index}, func(ctx context.Context, _ Fault) ([]store.Candidate, error) {
		return f.Store.Candidates(ctx, index)
	})
}

// RemoveCandidates implements store.Store.
func (f *Faulty) RemoveCandidates(ctx context.Context, index string, candidates []store.Candidate) error {
	candidates = slices.Clone(candidates)
	return f.run(ctx, Call{Op: OpRemoveCandidates, Index: index}, func(ctx context.Context, _ Fault) error {
		return f.Store.RemoveCandidates(ctx, index, candidates)
	})
}

// Create implements store.Store.
func (f *Faulty) Create(ctx context.Context, index string, object store.ObjectID) (store.ObjectWriter, error) {
	w, err := f.Store.Create(ctx, index, object)
	if err != nil {
		return nil, err
	}
	return &faultyWriter{w, ctx, f, index, object}, nil
}

type faultyWriter struct {
	store.ObjectWriter
	ctx    context.Context
	faulty *Faulty
	index  string
	object store.ObjectID
}

func (w *faultyWriter) Write(key store.Key, data []byte) error {
	return w.faulty.run(w.ctx, Call{Op: OpWrite, Index: w.index, Object: w.object}, func(context.Context, Fault) error {
		return w.ObjectWriter.Write(key, data)
	})
}

func (w *faultyWriter) Finish() error {
	return w.faulty.run(w.ctx, Call{Op: OpFinish, Index: w.index, Object: w.object}, func(context.Context, Fault) error {
		return w.ObjectWriter.Finish()
	})
}
