package index

import (
	"context"
	"fmt"
	"time"
)

// Timekeeper is a store with a clock of its own. An expired document is dropped for good only when
// that clock agrees with the process's, so one wrong clock loses nothing.
type Timekeeper interface {
	Now(ctx context.Context) (time.Time, error)
}

// now is the wall clock in Unix milliseconds.
func (c *Catalog) now() int64 { return c.options.Clock().UnixMilli() }

// uptime is the monotonic clock.
func (c *Catalog) uptime() time.Duration { return time.Since(c.started) }

// lapsed estimates, with no I/O, the time up to which expired documents can be dropped. It heeds the
// store's last answer, or else a fast clock would plan the same fruitless merge for ever.
func (c *Catalog) lapsed() int64 {
	now := c.now()
	if started := c.startedByStore.Load(); started != 0 {
		now = min(now, started+c.uptime().Milliseconds())
	}
	return now - c.options.GracePeriod.Milliseconds()
}

// confirmLapsed returns the time up to which documents can be dropped, the first of which expires at
// first. It asks the store only if this process's clock would drop one.
func (c *Catalog) confirmLapsed(ctx context.Context, first int64) (int64, error) {
	now, grace := c.now(), c.options.GracePeriod.Milliseconds()
	keeper, ok := c.store.(Timekeeper)
	if !ok || first > now-grace {
		return now - grace, nil
	}
	told, err := keeper.Now(ctx)
	if err != nil {
		return 0, fmt.Errorf("ask the store for the time: %w", err)
	}
	c.startedByStore.Store(told.UnixMilli() - c.uptime().Milliseconds())
	if ahead := now - told.UnixMilli(); ahead > max(grace, time.Minute.Milliseconds()) {
		c.options.Logger.Warn("this machine's clock is ahead of the store's, so documents seem to expire early here; set both clocks",
			"ahead", time.Duration(ahead)*time.Millisecond)
	}
	return min(now, told.UnixMilli()) - grace, nil
}
