package pulsar

import (
	"context"
	"log/slog"
	"strings"
	"testing"
	"time"
)

func TestASilentTopicIsWarnedOfOnce(t *testing.T) {
	for received, warnings := range []int{1, 0} {
		var log strings.Builder
		s := &Sink{options: Options{Topics: []string{"prodcts"}}, logger: slog.New(slog.NewTextHandler(&log, nil))}
		s.counters.received.Store(int64(received))
		ctx, stop := context.WithCancel(t.Context())
		ticks := make(chan time.Time)
		go func() {
			defer stop()
			for range 3 {
				ticks <- time.Time{}
			}
		}()
		s.report(ctx, ticks)
		if got := strings.Count(log.String(), "prodcts"); got != warnings {
			t.Errorf("after %d messages, got %d warnings:\n%s", received, got, &log)
		}
	}
}
