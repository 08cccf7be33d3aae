package index

import (
	"context"
	"errors"
	"fmt"
	"sync"
)

// How many background jobs run at once, over all indexes. Work that finds no room stays due, and
// the index's next commit takes it up.
const (
	lightChores = 32
	heavyChores = 1
)

// chores runs a catalog's background work.
type chores struct {
	ctx          context.Context
	abandon      context.CancelFunc
	light, heavy slots

	mu      sync.Mutex
	closed  bool
	running sync.WaitGroup // transactions and background jobs
}

// slots is a semaphore that is never waited for.
type slots chan struct{}

func (s slots) reserve() bool {
	select {
	case s <- struct{}{}:
		return true
	default:
		return false
	}
}

func (s slots) free() { <-s }

// chore is background work that a commit has taken on, and starts if it wins its swap.
type chore struct {
	name  string
	slots slots
	// run may call vacate to give its slot to the next chore early.
	run func(ctx context.Context, committed *state, vacate func()) error
}

func newChores() *chores {
	c := &chores{light: make(slots, lightChores), heavy: make(slots, heavyChores)}
	c.ctx, c.abandon = context.WithCancel(context.WithValue(context.Background(), backgroundKey{}, true))
	return c
}

// backgroundKey marks the context of work that goes on while the catalog closes.
type backgroundKey struct{}

// admit counts a commit as running, until running.Done.
func (c *chores) admit(ctx context.Context) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed && ctx.Value(backgroundKey{}) == nil {
		return fmt.Errorf("the database is %w", ErrClosed)
	}
	c.running.Add(1)
	return nil
}

func (c *chores) close(ctx context.Context) {
	c.mu.Lock()
	c.closed = true
	c.mu.Unlock()
	defer context.AfterFunc(ctx, c.abandon)()
	c.running.Wait()
	c.abandon()
}

// start runs a chore. The caller has been admitted.
func (ix *Index) start(job chore, committed *state) {
	c := ix.catalog.chores
	c.running.Go(func() {
		vacate := sync.OnceFunc(job.slots.free)
		defer vacate()
		err := job.run(c.ctx, committed, vacate)
		if err != nil && c.ctx.Err() == nil && !errors.Is(err, errLostMerge) {
			ix.catalog.options.Logger.Warn("background "+job.name+" failed; a later write will try it again", "index", ix.name, "error", err)
		}
	})
}

// activity is what the writers of one index in one process share. It exists only while they write.
type activity struct {
	users int
	// turn keeps them from racing each other for the manifest.
	turn lock
	// queue holds the batches that wait for the next shared commit.
	queue    []*batch
	draining bool
	reserved reservation
}

// enter returns the index's activity, to be given back with leave. The caller holds catalog.mu.
func (ix *Index) enter() *activity {
	a := ix.catalog.active[ix.name]
	if a == nil {
		a = &activity{turn: newLock()}
		ix.catalog.active[ix.name] = a
	}
	a.users++
	return a
}

func (ix *Index) leave(a *activity) {
	ix.catalog.mu.Lock()
	defer ix.catalog.mu.Unlock()
	if a.users--; a.users == 0 {
		delete(ix.catalog.active, ix.name)
	}
}

// takeTurn waits until no other commit of this process is under way on the index.
func (ix *Index) takeTurn(ctx context.Context) (done func(), err error) {
	ix.catalog.mu.Lock()
	a := ix.enter()
	ix.catalog.mu.Unlock()
	if err := a.turn.acquire(ctx); err != nil {
		ix.leave(a)
		return nil, err
	}
	return func() {
		a.turn.release()
		ix.leave(a)
	}, nil
}
