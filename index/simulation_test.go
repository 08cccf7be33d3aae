package index

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/anishathalye/porcupine"

	"github.com/lucandra/lucandra/store"
	"github.com/lucandra/lucandra/store/memory"
	"github.com/lucandra/lucandra/store/storetest"
)

var seeds = flag.Int("seeds", 8, "how many seeds the simulation runs")

const (
	simulatedKeys  = 6
	simulatedGrace = time.Second
	stepsPerClient = 30
)

var (
	errDangling        = errors.New("the manifest lists an object that is not stored")
	errNotLinearizable = errors.New("the history is not linearizable")
)

// simulation runs processes on one index under a virtual clock. Every store call takes a time, and
// meets a fault, that the seed decides; so does each client's next step.
type simulation struct {
	seed   uint64
	weaken func(*protocol)
	store  *memory.Store
	began  time.Time

	values  atomic.Int64
	mu      sync.Mutex
	history []porcupine.Operation
	harm    error
	faults  []*storetest.Faulty
}

// chance depends on the moment and not on the order in which goroutines ask.
func (s *simulation) chance(salt ...any) *rand.Rand {
	hash := fnv.New64a()
	fmt.Fprint(hash, time.Since(s.began), salt)
	return rand.New(rand.NewPCG(s.seed, hash.Sum64()))
}

func (s *simulation) fail(err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.harm == nil {
		s.harm = err
	}
}

// boot starts a process. Once it has crashed, none of its calls reaches the store.
func (s *simulation) boot(number int) (ix *Index, crashed *atomic.Bool) {
	crashed, faults := new(atomic.Bool), &storetest.Faulty{Store: s.store}
	faults.Inject = func(_ context.Context, call storetest.Call) storetest.Fault {
		random := s.chance(number, call.Op)
		time.Sleep(time.Duration(1 + random.Int64N(int64(3*time.Millisecond))))
		if random.IntN(100) == 0 {
			time.Sleep(time.Duration(random.Int64N(int64(4 * simulatedGrace))))
		}
		if _, missing, err := unlisted(s.store); err != nil || missing > 0 {
			s.fail(errors.Join(err, errDangling))
		}
		if roll := random.IntN(600); roll == 0 || crashed.Load() {
			crashed.Store(true)
			return storetest.Fail
		}
		if random.IntN(4) == 0 {
			faults.Deliver()
		}
		return chooseFault(random, call)
	}
	skew := []time.Duration{0, 0, 0, 0, 0, simulatedGrace / 2, -3 * simulatedGrace, time.Hour}[s.chance(number).IntN(8)]
	c, _ := NewCatalog(faults, Options{GracePeriod: simulatedGrace, CacheSize: 200 << 10, Clock: func() time.Time { return time.Now().Add(skew) }})
	c.protocol.tokens = 16
	c.protocol.jitter = func(limit time.Duration) time.Duration { return time.Duration(s.chance(number).Int64N(int64(limit))) }
	s.weaken(&c.protocol)
	if number%2 == 0 {
		c.Index(testIndex).enter() // As if it never paused, so that it keeps its reserved ids.
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults = append(s.faults, faults)
	return c.Index(testIndex), crashed
}

func chooseFault(random *rand.Rand, call storetest.Call) storetest.Fault {
	failures := []storetest.Fault{storetest.Fail, storetest.LoseReply, storetest.Postpone}
	switch roll := random.IntN(100); {
	case call.Op == storetest.OpSwap && roll < 15, roll == 0:
		return failures[random.IntN(len(failures))]
	case call.Op == storetest.OpRead && (roll == 1 || call.Level == store.AnyReplica && roll < 15):
		return []storetest.Fault{storetest.LoseRows, storetest.DamageRows}[random.IntN(2)]
	}
	return storetest.None
}

// runProcess runs two clients in a process, and in its successors after each crash.
func (s *simulation) runProcess(ctx context.Context, number int) {
	var left [2]int
	for left != [2]int{stepsPerClient, stepsPerClient} {
		ix, crashed := s.boot(number)
		var clients sync.WaitGroup
		for client := range left {
			clients.Go(func() {
				for ; left[client] < stepsPerClient && !crashed.Load(); left[client]++ {
					random := s.chance(number, client)
					time.Sleep(time.Duration(1 + random.Int64N(int64(simulatedGrace/8))))
					s.step(ctx, ix, random)
				}
			})
		}
		clients.Wait()
		ix.catalog.Close(ctx)
	}
}

// aftermath is a healthy process's view of what the others left.
func (s *simulation) aftermath(ctx context.Context) error {
	time.Sleep(time.Minute)
	for _, faults := range s.faults {
		for faults.Deliver() {
		}
	}
	c, _ := NewCatalog(s.store, Options{GracePeriod: simulatedGrace})
	defer c.Close(ctx)
	ix := c.Index(testIndex)
	s.read(ctx, ix)
	for range 3 {
		time.Sleep(simulatedGrace)
		if err := c.GC(ctx); err != nil {
			return err
		}
		c.chores.running.Wait()
	}
	if orphans, _, err := unlisted(s.store); err != nil || orphans > 0 {
		return errors.Join(err, fmt.Errorf("%d orphans survive a sweep", orphans))
	}
	return ix.Check(ctx)
}

// simulate returns how many calls succeeded or may have, and the first harm that it found.
func simulate(t *testing.T, seed int, weaken func(*protocol)) (calls int, harm error) {
	s := &simulation{seed: uint64(seed), weaken: weaken, store: memory.New()}
	synctest.Test(t, func(t *testing.T) {
		s.began = time.Now()
		var processes sync.WaitGroup
		for number := range 4 {
			processes.Go(func() { s.runProcess(t.Context(), number) })
		}
		processes.Wait()
		if err := s.aftermath(t.Context()); err != nil {
			s.fail(err)
		}
	})
	if !porcupine.CheckOperations(sequential, s.history) {
		s.harm = errors.Join(s.harm, errNotLinearizable)
	}
	return len(s.history), s.harm
}

func TestSimulation(t *testing.T) {
	for seed := range *seeds {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			calls, harm := simulate(t, seed, func(*protocol) {})
			if harm != nil || calls < 4*stepsPerClient {
				t.Fatalf("%d calls got through; harm: %v", calls, harm)
			}
		})
	}
}

func TestSimulationFindsHarmWhenARuleIsRemoved(t *testing.T) {
	for name, c := range map[string]struct {
		weaken func(*protocol)
		harm   error
	}{
		"fence":       {func(p *protocol) { p.ignoreFence = true }, errDangling},
		"token check": {func(p *protocol) { p.ignoreTokens = true }, errNotLinearizable},
	} {
		t.Run(name, func(t *testing.T) {
			for seed := range 20 {
				if _, harm := simulate(t, seed, c.weaken); errors.Is(harm, c.harm) {
					t.Logf("seed %d: %v", seed, harm)
					return
				}
			}
			t.Fatal("no harm was found")
		})
	}
}
