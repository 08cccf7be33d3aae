package pulsar

import (
	"context"
	"fmt"
	"time"

	client "github.com/apache/pulsar-client-go/pulsar"

	"github.com/lucandra/lucandra"
	"github.com/lucandra/lucandra/connector/table"
)

// A batch is handed on when a writer is free at the end of a window, or when it is full.
const (
	window        = 50 * time.Millisecond
	batchMessages = 20_000
	batchBytes    = table.BytesInFlight
)

// record is a message on its way to the targets.
type record struct {
	message client.Message
	// op is the write to an index. With a table, it has only the version.
	op     lucandra.Op
	change *table.Change
	// applied is set once the table has the change.
	applied bool
	// bad is why the message can never be written.
	bad error
}

// batch is the messages of one commit. An empty one says that none has arrived.
type batch struct {
	records []record
	bytes   int
	// listened is how long the sink had listened for messages, in all, when the batch was complete.
	listened time.Duration
	// unread are messages that follow the batch and that this run will not write.
	unread  []client.Message
	last    bool
	written chan struct{}
}

func (b *batch) full() bool { return len(b.records) >= batchMessages || b.bytes >= batchBytes }

// receive makes batches until stop ends. It gives up when work ends.
func (s *Sink) receive(stop, work context.Context, toWrite, toFinish chan<- *batch) error {
	var listened time.Duration
	for last := false; !last; {
		b := &batch{written: make(chan struct{})}
		for handed := false; !handed; {
			start := time.Now()
			err := s.listen(work, window, func(message client.Message) (bool, error) {
				r, err := s.decode(work, message)
				b.records, b.bytes = append(b.records, r), b.bytes+len(message.Payload())
				return !b.full(), err
			})
			listened += time.Since(start)
			b.listened = listened
			if last = stop.Err() != nil; last && err == nil {
				b.last = true
				err = s.listen(work, quietTime, func(message client.Message) (bool, error) {
					b.unread = append(b.unread, message)
					return len(b.unread) < lookAhead, nil
				})
			}
			if err != nil {
				return err
			}
			if handed, err = hand(work, toWrite, b, last || b.full()); err != nil {
				return err
			}
		}
		s.counters.received.Add(int64(len(b.records)))
		if _, err := hand(work, toFinish, b, true); err != nil {
			return err
		}
	}
	return nil
}

func hand(ctx context.Context, to chan<- *batch, b *batch, wait bool) (bool, error) {
	if !wait {
		select {
		case to <- b:
			return true, nil
		default:
			return false, nil
		}
	}
	select {
	case to <- b:
		return true, nil
	case <-ctx.Done():
		return false, context.Cause(ctx)
	}
}

// listen passes on the messages of a period, for as long as take wants more.
func (s *Sink) listen(ctx context.Context, period time.Duration, take func(client.Message) (more bool, err error)) error {
	timed, cancel := context.WithTimeout(ctx, period)
	defer cancel()
	for waiting := s.consumer.Chan(); timed.Err() == nil; {
		var message client.Message
		var err error
		if len(waiting) > 0 {
			message = (<-waiting).Message
		} else if message, err = s.consumer.Receive(timed); err != nil && timed.Err() == nil {
			return fmt.Errorf("the subscription %s has ended: %w", s.options.Subscription, err)
		} else if err != nil {
			break
		}
		if more, err := take(message); !more || err != nil {
			return err
		}
	}
	return context.Cause(ctx)
}
