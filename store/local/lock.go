package local

import (
	"context"

	"github.com/gofrs/flock"
)

// lock takes a shard's file lock, which the system releases if the process dies.
func (s *Store) lock(ctx context.Context, p place) (unlock func(), err error) {
	if err := s.makeShard(p); err != nil {
		return nil, err
	}
	select {
	case s.turns[p.shard] <- struct{}{}:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	lock := flock.New(p.lock())
	unlock = func() {
		_ = lock.Close()
		<-s.turns[p.shard]
	}
	locked, err := lock.TryLock()
	if err == nil && !locked {
		// Waiting in the kernel is fairer than polling, but cannot be cancelled.
		result := make(chan error, 1)
		go func() { result <- lock.Lock() }()
		select {
		case err = <-result:
		case <-ctx.Done():
			go func(unlock func()) {
				<-result
				unlock()
			}(unlock)
			return nil, ctx.Err()
		}
	}
	if err != nil {
		unlock()
		return nil, err
	}
	return unlock, nil
}
