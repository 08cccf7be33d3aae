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
	// from is the consumer that takes its acknowledgement, or nil if the client has sent that itself.
	from client.Consumer
	// op is the write to an index. With a table, it has only the version.
	op     lucandra.Op
	change *table.Change
	// source is the JSON that change was made of, for the columns of table.
	source []byte
	table  *table.Table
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

func (s *Sink) newBatch() *batch {
	b := &batch{written: make(chan struct{})}
	select {
	case b.records = <-s.spareRecords:
	default:
	}
	return b
}

// recycle keeps the memory of a finished batch, which would otherwise be most of the sink's garbage.
func (s *Sink) recycle(b *batch) {
	clear(b.records)
	select {
	case s.spareRecords <- b.records[:0]:
	default:
	}
}

// receive makes batches until stop ends. It gives up when work ends.
func (s *Sink) receive(stop, work context.Context, toWrite, toFinish chan<- *batch) error {
	var listened time.Duration
	for last := false; !last; {
		b := s.newBatch()
		for handed := false; !handed; {
			start := time.Now()
			err := s.listen(work, window, func(m client.ConsumerMessage) (bool, error) {
				r, err := s.decode(work, m.Message)
				r.from = m.Consumer
				b.records, b.bytes = append(b.records, r), b.bytes+len(m.Payload())
				return !b.full(), err
			})
			listened += time.Since(start)
			b.listened = listened
			if last = stop.Err() != nil; last && err == nil {
				b.last = true
				err = s.listen(work, quietTime, func(m client.ConsumerMessage) (bool, error) {
					b.unread = append(b.unread, m.Message)
					return len(b.unread) < lookAhead, nil
				})
			}
			if err != nil {
				return err
			}
			b.records = append(b.records, s.inbox.takeDiscarded()...)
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
func (s *Sink) listen(ctx context.Context, period time.Duration, take func(client.ConsumerMessage) (more bool, err error)) error {
	timed, cancel := context.WithTimeout(ctx, period)
	defer cancel()
	for timed.Err() == nil {
		var message client.ConsumerMessage
		if len(s.inbox.messages) > 0 && s.inbox.ended.Err() == nil {
			message = <-s.inbox.messages
		} else {
			select {
			case message = <-s.inbox.messages:
			case <-s.inbox.ended.Done():
				return fmt.Errorf("the subscription %s has ended: %w", s.options.Subscription, context.Cause(s.inbox.ended))
			case <-timed.Done():
				continue
			}
		}
		if more, err := take(message); !more || err != nil {
			return err
		}
	}
	return context.Cause(ctx)
}
