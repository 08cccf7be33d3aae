package local

import (
	"context"

	"github.com/gofrs/flock"
)

// lock takes a shard's file lock and returns its release. The system releases it if the process dies.
func (s *Store) lock(ctx context.Context, p place) (func(), error) {
	if err := s.makeShard(p); err != nil {
		return nil, err
	}
	select {
	case s.turns[p.shard] <- struct{}{}:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	lock := flock.New(p.lock())
	unlock := func() {
		_ = lock.Close()
		<-s.turns[p.shard]
	}
	locked, err := lock.TryLock()
	if err == nil && !locked {
		// Waiting in the kernel is fairer than polling, but cannot be cancelled.
		done := make(chan struct{})
		go func() {
			defer close(done)
			err = lock.Lock()
		}()
		select {
		case <-done:
		case <-ctx.Done():
			go func() {
				<-done
				unlock()
			}()
			return nil, ctx.Err()
		}
	}
	if err != nil {
		unlock()
		return nil, err
	}
	return unlock, nil
}
