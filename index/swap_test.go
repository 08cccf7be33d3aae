package index

import (
	"context"
	"errors"
	"io/fs"
	"testing"

	"github.com/lucandra/lucandra/store"
)

// failingSwaps fails each swap with the next of its errors, and then always with the last.
type failingSwaps struct {
	store.Store
	errs []error
}

func (s *failingSwaps) Swap(context.Context, string, int64, []byte) (bool, error) {
	err := s.errs[0]
	s.errs = s.errs[min(1, len(s.errs)-1):]
	return false, err
}

func TestARefusedSwapHasAKnownOutcome(t *testing.T) {
	for unknown, errs := range map[bool][]error{false: {fs.ErrPermission}, true: {errors.New("timeout"), fs.ErrPermission}} {
		w := newWorld(t)
		w.manual().apply(put("a", 1))
		p := w.manual()
		p.faults.Store = &failingSwaps{w.store, errs}
		_, err := p.Apply(w.ctx, del("a"))
		w.fails(err, fs.ErrPermission)
		equal(t, "the outcome is unknown", errors.Is(err, ErrUnknownOutcome), unknown)
	}
}
