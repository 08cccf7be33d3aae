package pulsar

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
)

const reportEvery = 10 * time.Second

// Stats counts what a Sink has done. A message that is delivered again is counted again, except as a
// dead letter.
type Stats struct {
	Received, Written, DeadLetters, Acknowledged int64
	// DroppedFields counts the values that the table had no column for.
	DroppedFields int64
	// Retries counts the steps that failed through an outage.
	Retries int64
}

type counters struct{ received, written, deadLetters, acknowledged, dropped, retries atomic.Int64 }

// Stats may be called at any time.
func (s *Sink) Stats() Stats {
	c := &s.counters
	return Stats{c.received.Load(), c.written.Load(), c.deadLetters.Load(), c.acknowledged.Load(), c.dropped.Load(), c.retries.Load()}
}

func (c *counters) register(registry prometheus.Registerer) error {
	for _, m := range []struct {
		name, help string
		value      *atomic.Int64
	}{
		{"received", "Messages received.", &c.received},
		{"written", "Messages whose write is durable.", &c.written},
		{"dead_letters", "Messages published to the dead-letter topic.", &c.deadLetters},
		{"acknowledged", "Acknowledgements that the broker confirmed.", &c.acknowledged},
		{"dropped_fields", "Values that the table had no column for.", &c.dropped},
		{"retries", "Steps that failed through an outage and were repeated.", &c.retries},
	} {
		options := prometheus.CounterOpts{Name: "lucandra_sink_" + m.name + "_total", Help: m.help}
		if err := registry.Register(prometheus.NewCounterFunc(options, func() float64 { return float64(m.value.Load()) })); err != nil {
			return fmt.Errorf("register the sink's metrics: %w", err)
		}
	}
	return nil
}

// report logs the rate while there is any. It warns of silence at first, because a broker creates a
// mistyped topic without a word.
func (s *Sink) report(ctx context.Context, ticks <-chan time.Time) {
	for before, first := s.Stats(), true; ; first = false {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
		if first && s.counters.received.Load() == 0 {
			s.logger.Warn("no message has arrived yet; if some should have, check the topic's name, because a broker creates a topic that does not exist",
				"topics", s.options.Topics, "subscription", s.options.Subscription)
		}
		if now := s.Stats(); now != before {
			s.logger.Info("rate", "messages_per_second", float64(now.Written-before.Written)/reportEvery.Seconds(),
				"written", now.Written, "dead_letters", now.DeadLetters, "dropped_fields", now.DroppedFields)
			before = now
		}
	}
}
