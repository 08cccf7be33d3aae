package main

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"strconv"
	"time"

	client "github.com/apache/pulsar-client-go/pulsar"
	"github.com/apache/pulsar-client-go/pulsar/log"

	"github.com/lucandra/lucandra/connector/pulsar"
)

func (e *experiment) stream(ctx context.Context) (err error) {
	broker, err := client.NewClient(client.ClientOptions{URL: e.broker, Logger: log.DefaultNopLogger()})
	if err != nil {
		return err
	}
	defer broker.Close()
	subscribe := func(name string) (client.Consumer, error) {
		return broker.Subscribe(client.ConsumerOptions{
			Topic: e.name, SubscriptionName: name, Type: client.Failover, SubscriptionInitialPosition: client.SubscriptionPositionEarliest,
		})
	}
	// Subscriptions made first keep the messages, and removing them lets the broker free the topic.
	for _, name := range []string{"warm-up", "plain", "sink"} {
		consumer, subscribing := subscribe(name)
		if subscribing != nil {
			return subscribing
		}
		consumer.Close()
		defer func() {
			if consumer, failure := subscribe(name); failure == nil {
				err = errors.Join(err, consumer.Unsubscribe())
			}
		}()
	}
	if err := e.produce(ctx, broker); err != nil {
		return err
	}
	var acknowledging reading
	for _, name := range []string{"warm-up", "plain"} {
		consumer, err := subscribe(name)
		if err != nil {
			return err
		}
		acknowledging, err = measure(func() error { return e.acknowledge(ctx, consumer) })
		if consumer.Close(); err != nil {
			return err
		}
	}

	ix := e.db.Index(e.name + "_stream")
	defer func() { err = errors.Join(err, ix.Drop(context.WithoutCancel(ctx))) }()
	sink, err := pulsar.Open(ctx, pulsar.Options{
		URL: e.broker, Topics: []string{e.name}, Subscription: "sink", Format: pulsar.JSON, Index: ix, Logger: slog.New(slog.DiscardHandler),
	})
	if err != nil {
		return err
	}
	defer sink.Close()
	running, stop := context.WithCancel(ctx)
	ended := make(chan error, 1)
	sinking, _ := measure(func() error {
		go func() { ended <- sink.Run(running) }()
		for len(ended) == 0 && sink.Stats().Written < int64(e.rows) {
			time.Sleep(2 * time.Millisecond)
		}
		return nil
	})
	stop()
	failure := <-ended
	stats, err := ix.Stats(ctx)
	if err := e.complete(stats.Documents, cmp.Or(failure, err)); err != nil {
		return err
	}
	e.print("Pulsar to index against a consumer that only acknowledges", "0.5x", sinking, acknowledging)
	return nil
}

func (e *experiment) produce(ctx context.Context, broker client.Client) error {
	producer, err := broker.CreateProducer(client.ProducerOptions{Topic: e.name})
	if err != nil {
		return err
	}
	defer producer.Close()
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	for i := 0; i < e.rows && ctx.Err() == nil; i++ {
		message := &client.ProducerMessage{Key: strconv.Itoa(i), Payload: newOrder(i).appendJSON(nil)}
		producer.SendAsync(ctx, message, func(_ client.MessageID, _ *client.ProducerMessage, err error) {
			if err != nil {
				fail(err)
			}
		})
	}
	return cmp.Or(producer.FlushWithCtx(ctx), context.Cause(ctx))
}

func (e *experiment) acknowledge(ctx context.Context, consumer client.Consumer) error {
	for range e.rows {
		message, err := consumer.Receive(ctx)
		if err == nil {
			err = consumer.Ack(message)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
