package pulsar

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"strconv"
	"strings"
	"sync"
	"time"

	client "github.com/apache/pulsar-client-go/pulsar"
)

// The properties that a dead letter has besides the message's own.
const (
	ReasonProperty        = "LUCANDRA_REASON"
	TopicProperty         = "REAL_TOPIC"
	MessageIDProperty     = "ORIGIN_MESSAGE_ID"
	PublishTimeProperty   = "ORIGIN_PUBLISH_TIME"
	SubscriptionProperty  = "REAL_SUBSCRIPTION"
	SchemaVersionProperty = "ORIGIN_SCHEMA_VERSION"
	// CutProperty is the size of a value that was too large to be passed on whole.
	CutProperty = "LUCANDRA_CUT_FROM"
)

const (
	// rememberedLetters is how many of the latest dead letters are never published again, at least.
	rememberedLetters = 500_000
	cutSize           = 1024
	sendTimeout       = 5 * time.Second
)

// deadLetters publishes each bad message once. The topic itself is the record of what has been published:
// it is read to its end before anything is added.
type deadLetters struct {
	client              client.Client
	topic, subscription string

	producer      client.Producer
	reader        client.Reader
	recent, older map[origin]bool
}

// origin identifies the message that a dead letter was made from.
type origin [16]byte

func originOf(properties map[string]string) origin {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", []string{
		properties[TopicProperty], properties[MessageIDProperty], properties[PublishTimeProperty], properties[SubscriptionProperty],
	}))
	return origin(sum[:16])
}

// retain gives the topic a subscription, without which the broker would discard its messages.
func (d *deadLetters) retain() error {
	consumer, err := d.client.Subscribe(client.ConsumerOptions{
		Topic: d.topic, SubscriptionName: d.subscription, Type: client.Shared,
		SubscriptionInitialPosition: client.SubscriptionPositionEarliest, ReceiverQueueSize: 1,
	})
	if err == nil {
		consumer.Close()
	} else if strings.Contains(err.Error(), "ConsumerBusy") {
		return nil // Someone is reading it.
	}
	return err
}

func (d *deadLetters) remember(o origin) {
	if d.recent == nil || len(d.recent) >= rememberedLetters {
		d.recent, d.older = map[origin]bool{}, d.recent
	}
	d.recent[o] = true
}

func (d *deadLetters) catchUp(ctx context.Context) (err error) {
	fresh := d.producer == nil
	if fresh {
		// After reconnecting, the client would send again what the broker may already have.
		options := client.ProducerOptions{Topic: d.topic, DisableBatching: true, SendTimeout: sendTimeout, MaxReconnectToBroker: new(uint(0))}
		producer, err := d.client.CreateProducer(options)
		if err != nil {
			return err
		}
		reader, err := d.client.CreateReader(client.ReaderOptions{Topic: d.topic, StartMessageID: client.EarliestMessageID(), ReceiverQueueSize: 100})
		if err != nil {
			producer.Close()
			return err
		}
		d.producer, d.reader = producer, reader
	}
	for d.reader.HasNext() {
		timed, cancel := context.WithTimeout(ctx, operationTimeout)
		letter, err := d.reader.Next(timed)
		cancel()
		if fresh && errors.Is(err, context.DeadlineExceeded) {
			return nil // The broker answers, so the letters that it announced have been deleted.
		} else if err != nil {
			return err
		}
		d.remember(originOf(letter.Properties()))
	}
	return nil
}

// publish returns how many of the records were new. After an error it can be called again with the same.
func (d *deadLetters) publish(ctx context.Context, records []*record) (published int, err error) {
	defer func() {
		if err != nil && d.producer != nil {
			d.producer.Close()
			d.reader.Close()
			d.producer, d.reader = nil, nil
		}
		if err != nil && strings.Contains(err.Error(), "AuthorizationError") {
			err = fmt.Errorf("%w %s: %w", errDenied, d.topic, err)
		}
	}()
	if err := d.catchUp(ctx); err != nil {
		return 0, err
	}
	var sent sync.WaitGroup
	letters, failures := map[origin]*client.ProducerMessage{}, sync.Map{}
	for _, r := range records {
		letter := d.letter(r)
		o := originOf(letter.Properties)
		if d.recent[o] || d.older[o] || letters[o] != nil {
			continue
		}
		letters[o] = letter
		sent.Add(1)
		d.producer.SendAsync(ctx, letter, func(_ client.MessageID, _ *client.ProducerMessage, err error) {
			defer sent.Done()
			if err != nil {
				failures.Store(o, err)
			}
		})
	}
	sent.Wait()
	for o, letter := range letters {
		stored, _ := failures.Load(o)
		failure, _ := stored.(error)
		if isTooLarge(failure) {
			_, failure = d.producer.Send(ctx, cut(letter))
		}
		if failure != nil {
			err = failure
			continue
		}
		d.remember(o)
		published++
	}
	return published, err
}

func (d *deadLetters) letter(r *record) *client.ProducerMessage {
	message := r.message
	properties := map[string]string{}
	maps.Copy(properties, message.Properties())
	properties[ReasonProperty] = strings.ToValidUTF8(fmt.Sprintf("%.1000s", r.bad.Error()), "\uFFFD")
	properties[TopicProperty], properties[SubscriptionProperty] = message.Topic(), d.subscription
	properties[MessageIDProperty] = messageID(message)
	properties[PublishTimeProperty] = strconv.FormatInt(message.PublishTime().UnixMilli(), 10)
	if version := message.SchemaVersion(); len(version) > 0 {
		properties[SchemaVersionProperty] = hex.EncodeToString(version)
	}
	letter := &client.ProducerMessage{Key: message.Key(), OrderingKey: message.OrderingKey(), Properties: properties}
	if len(message.Payload()) > 0 { // Clients drop an empty message that is not null.
		letter.Payload = message.Payload()
	}
	if message.EventTime().UnixMilli() > 0 {
		letter.EventTime = message.EventTime()
	}
	return letter
}

// isTooLarge also knows the client's last check, whose error has no type.
func isTooLarge(err error) bool {
	return errors.Is(err, client.ErrMessageTooLarge) || errors.Is(err, client.ErrMetaTooLarge) ||
		err != nil && strings.Contains(err.Error(), "exceeds MaxMessageSize")
}

// cut keeps the start of a letter that its reason has made too large for the broker.
func cut(letter *client.ProducerMessage) *client.ProducerMessage {
	properties := map[string]string{CutProperty: strconv.Itoa(len(letter.Payload))}
	for _, name := range []string{ReasonProperty, TopicProperty, MessageIDProperty, PublishTimeProperty, SubscriptionProperty} {
		properties[name] = letter.Properties[name]
	}
	return &client.ProducerMessage{
		Key: fmt.Sprintf("%.*s", cutSize, letter.Key), Payload: letter.Payload[:min(len(letter.Payload), cutSize)], Properties: properties,
	}
}
