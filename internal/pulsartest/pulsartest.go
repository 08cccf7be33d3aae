// Package pulsartest produces and reads messages for the tests of the Pulsar sink.
package pulsartest

import (
	"sync"
	"testing"

	"github.com/apache/pulsar-client-go/pulsar"
	"github.com/apache/pulsar-client-go/pulsar/log"
)

// Broker is a client whose errors end the test.
type Broker struct {
	t      testing.TB
	client pulsar.Client
}

// Connect makes a client that is closed when the test ends.
func Connect(t testing.TB, options pulsar.ClientOptions) *Broker {
	t.Helper()
	options.Logger = log.DefaultNopLogger()
	client, err := pulsar.NewClient(options)
	b := &Broker{t, client}
	b.must(err)
	t.Cleanup(client.Close)
	return b
}

func (b *Broker) must(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatal(err)
	}
}

// Send publishes messages in order, and waits until the broker has them.
func (b *Broker) Send(options pulsar.ProducerOptions, messages ...*pulsar.ProducerMessage) {
	b.t.Helper()
	producer, err := b.client.CreateProducer(options)
	b.must(err)
	defer producer.Close()
	var sent sync.WaitGroup
	sent.Add(len(messages))
	for _, message := range messages {
		producer.SendAsync(b.t.Context(), message, func(_ pulsar.MessageID, _ *pulsar.ProducerMessage, err error) {
			defer sent.Done()
			if err != nil {
				b.t.Error(err)
			}
		})
	}
	b.must(producer.FlushWithCtx(b.t.Context()))
	sent.Wait()
}

// Subscribe starts at the earliest message. The caller closes the consumer.
func (b *Broker) Subscribe(topic, name string) pulsar.Consumer {
	b.t.Helper()
	consumer, err := b.client.Subscribe(pulsar.ConsumerOptions{
		Topic: topic, SubscriptionName: name, SubscriptionInitialPosition: pulsar.SubscriptionPositionEarliest, AckWithResponse: true,
	})
	b.must(err)
	return consumer
}

// ReadAll returns the messages that a topic has.
func (b *Broker) ReadAll(topic string) (messages []pulsar.Message) {
	b.t.Helper()
	reader, err := b.client.CreateReader(pulsar.ReaderOptions{Topic: topic, StartMessageID: pulsar.EarliestMessageID()})
	b.must(err)
	defer reader.Close()
	for reader.HasNext() {
		message, err := reader.Next(b.t.Context())
		b.must(err)
		messages = append(messages, message)
	}
	return messages
}
