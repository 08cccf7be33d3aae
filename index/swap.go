package index

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/lucandra/lucandra/store"
)

const (
	swapTries      = 7
	firstSwapPause = 10 * time.Millisecond

	// A process that has won this many swaps in a row waits for the length of a few, so that a
	// slower one elsewhere gets its turn.
	courtesyStreak = 64
	courtesySwaps  = 6
	// A loser waits for up to this many swaps' time, until it has lost so often that it goes first.
	maxBackoffSwaps = 8
	patience        = 6
	minBackoffUnit  = 50 * time.Microsecond
	maxBackoffUnit  = 50 * time.Millisecond
)

// pace is what a process learnt from the swap that made a state. It is zero if the state was read.
type pace struct {
	streak int // of this process's own swaps
	took   time.Duration
}

// successor returns a copy of the manifest to edit, with the next version and a new token.
func (m *manifest) successor(c *Catalog) *manifest {
	next := *m
	next.version++
	next.tokens = append(slices.Clip(m.tokens[max(0, len(m.tokens)-c.protocol.tokens+1):]), rand.Uint64())
	next.entries = nil
	if m.version == 0 {
		next.raised = c.now()
	}
	return &next
}

// swap replaces base by its successor. It returns nil if another swap got there first. An error
// from the store settles nothing, so it repeats the swap until that applies or the tokens say who won.
func (ix *Index) swap(ctx context.Context, base *state, next *manifest) (*state, error) {
	c := ix.catalog
	s := &state{manifest: next, data: next.encode()}
	if err := cmp.Or(store.CheckManifest(ix.name, s.data), ctx.Err()); err != nil {
		return nil, err
	}
	var cause error
	unreadable := 0
	for try := 0; try < swapTries && unreadable < 2; try++ {
		began := c.uptime()
		applied, err := c.store.Swap(ctx, ix.name, base.version, s.data)
		switch {
		case err == nil && applied:
			s.pace = pace{streak: base.pace.streak + 1, took: c.uptime() - began}
			return ix.install(s, began), nil
		case err == nil && cause == nil, c.protocol.ignoreTokens:
			return nil, nil
		case err != nil:
			cause = err
		}
		current, err := ix.load(ctx)
		if err != nil {
			unreadable++
		} else if current.version > base.version {
			return settleByToken(s, current.manifest, cause)
		}
		// A refusal cannot land later, but a swap that failed before it still might.
		if err == nil && try == 0 && errors.Is(cause, fs.ErrPermission) {
			return nil, cause
		}
		if sleep(ctx, firstSwapPause<<try/2+c.protocol.jitter(firstSwapPause<<try)) != nil {
			break
		}
	}
	return nil, unknownOutcome(cause)
}

func settleByToken(ours *state, current *manifest, cause error) (*state, error) {
	token, _ := ours.tokenOf(ours.version)
	switch winner, known := current.tokenOf(ours.version); {
	case !known:
		return nil, unknownOutcome(cause)
	case winner != token:
		return nil, nil
	}
	ours.opening = newLock()
	return ours, nil
}

func unknownOutcome(cause error) error { return fmt.Errorf("%w (%w)", cause, ErrUnknownOutcome) }

// harmless takes the doubt out of an error of a swap whose outcome makes no difference to the caller.
func harmless(err error) error {
	var doubt interface{ Unwrap() []error }
	if errors.Is(err, ErrUnknownOutcome) && errors.As(err, &doubt) {
		return doubt.Unwrap()[0]
	}
	return err
}

// courtesy is how long to wait before building on a state that this process made.
func (c *Catalog) courtesy(s *state) time.Duration {
	if s.pace.streak == 0 || s.pace.streak%courtesyStreak != 0 || s.pace.took < minBackoffUnit {
		return 0
	}
	return courtesySwaps*min(s.pace.took, maxBackoffUnit) - (c.uptime() - s.installed)
}

// backoff is how long to wait after losing a swap that took this long.
func (c *Catalog) backoff(losses int, took time.Duration) time.Duration {
	swaps := min(2*losses, maxBackoffSwaps)
	if losses > patience {
		swaps = 2
	}
	return c.protocol.jitter(time.Duration(swaps) * min(max(took, minBackoffUnit), maxBackoffUnit))
}

func sleep(ctx context.Context, d time.Duration) error {
	if d <= 0 {
		return nil
	}
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
