package storetest

import (
	"context"
	"errors"
	"sync"
	"testing"

	"github.com/lucandra/lucandra/store"
	"github.com/lucandra/lucandra/store/memory"
)

func always(fault Fault) func(context.Context, Call) Fault {
	return func(context.Context, Call) Fault { return fault }
}

func TestFaultyIsAStore(t *testing.T) {
	Run(t, func(*testing.T) store.Store { return &Faulty{Store: memory.New()} })
}

func TestFailedSwaps(t *testing.T) {
	for fault, versions := range map[Fault][2]int64{Fail: {0, 0}, LoseReply: {1, 1}, Postpone: {0, 1}} {
		inner := memory.New()
		f := &Faulty{Store: inner, Inject: always(fault)}
		if applied, err := f.Swap(t.Context(), "i", 0, nil); applied || !errors.Is(err, ErrInjected) {
			t.Errorf("fault %d: got %v, %v", fault, applied, err)
		}
		wantManifest(t, inner, "i", versions[0], "")
		if delivered := f.Deliver(); delivered != (fault == Postpone) {
			t.Errorf("fault %d: delivered = %v", fault, delivered)
		}
		wantManifest(t, inner, "i", versions[1], "")
	}
}

func TestSpoiledRows(t *testing.T) {
	inner := memory.New()
	refs := writeObject(t, inner, "i", store.NewObjectID(0), []store.Key{{}}, [][]byte{{2}})
	wantRows(t, &Faulty{Store: inner, Inject: always(LoseRows)}, "i", refs, [][]byte{nil})
	wantRows(t, &Faulty{Store: inner, Inject: always(DamageRows)}, "i", refs, [][]byte{{3}})
	wantRows(t, inner, "i", refs, [][]byte{{2}})
}

func TestOverlappingCallsAreOneRoundTrip(t *testing.T) {
	f := &Faulty{Store: memory.New()}
	wantManifest(t, f, "i", 0, "")
	var started, ended sync.WaitGroup
	started.Add(3)
	f.Inject = func(context.Context, Call) Fault {
		started.Done()
		started.Wait()
		return None
	}
	for range 3 {
		ended.Go(func() { _, _ = f.Manifest(t.Context(), "i") })
	}
	ended.Wait()
	if f.Calls(OpManifest) != 4 || f.RoundTrips() != 2 {
		t.Errorf("got %d calls in %d round trips, want 4 in 2", f.Calls(OpManifest), f.RoundTrips())
	}
	if f.Reset(); f.Calls(OpManifest)+f.RoundTrips() != 0 {
		t.Error("Reset left counts")
	}
}
