package pulsar

import (
	"context"

	client "github.com/apache/pulsar-client-go/pulsar"
)

// finish publishes the dead letters of each written batch, and acknowledges.
func (s *Sink) finish(ctx context.Context, batches <-chan *batch) error {
	for b := range batches {
		select {
		case <-b.written:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
		if err := s.bury(ctx, b); err != nil {
			return err
		}
		if err := s.acknowledge(ctx, s.held.add(b)); err != nil {
			return err
		}
		s.recycle(b)
	}
	return nil
}

func (s *Sink) acknowledge(ctx context.Context, acks []ack) error {
	byConsumer := map[client.Consumer][]client.MessageID{}
	for _, a := range acks {
		byConsumer[a.to] = append(byConsumer[a.to], a.id)
	}
	s.counters.acknowledged.Add(int64(len(byConsumer[nil])))
	delete(byConsumer, nil)
	for consumer, ids := range byConsumer {
		switch err := await(ctx, func() error { return consumer.AckIDList(ids) }); {
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case err != nil: // The client's error lists every id.
			s.logger.Warn("the broker did not confirm an acknowledgement; the messages may come again", "messages", len(ids))
		default:
			s.counters.acknowledged.Add(int64(len(ids)))
		}
	}
	return nil
}

func (s *Sink) bury(ctx context.Context, b *batch) error {
	var bad []*record
	for i := range b.records {
		if b.records[i].bad != nil {
			bad = append(bad, &b.records[i])
		}
	}
	s.counters.written.Add(int64(len(b.records) - len(bad)))
	if len(bad) == 0 {
		return nil
	}
	return s.persist(ctx, "publish dead letters", func() error {
		return await(ctx, func() error {
			published, err := s.deadLetters.publish(ctx, bad)
			if s.counters.deadLetters.Add(int64(published)); published > 0 {
				s.logger.Warn("published dead letters", "count", published, "topic", s.deadLetters.topic, "example", bad[0].bad)
			}
			return err
		})
	})
}
