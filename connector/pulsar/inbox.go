package pulsar

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"time"

	client "github.com/apache/pulsar-client-go/pulsar"
)

var errEncrypted = errors.New("a message is encrypted, and the sink cannot decrypt; it stays unacknowledged")

// inbox takes what comes from the client: its messages, each with the consumer of its own topic, and the
// news that it does not pass on. The client's consumer of several topics is not used after it is made: it
// outlives the subscription to one of them, and never acknowledges a message that came in chunks.
type inbox struct {
	options  *Options
	messages chan client.ConsumerMessage
	// ended is done, with the cause, when the subscription cannot go on.
	ended context.Context
	end   context.CancelCauseFunc

	mu        sync.Mutex
	discarded []record
}

func newInbox(options *Options) *inbox {
	in := &inbox{options: options, messages: make(chan client.ConsumerMessage, 256)}
	in.ended, in.end = context.WithCancelCause(context.Background())
	return in
}

func (*inbox) BeforeConsume(client.ConsumerMessage)                   {}
func (*inbox) OnAcknowledge(client.Consumer, client.MessageID)        {}
func (*inbox) OnNegativeAcksSend(client.Consumer, []client.MessageID) {}

func (in *inbox) OnConsumerClose(_ client.Consumer, cause error) {
	in.end(cmp.Or(cause, errors.New("the sink was closed")))
}

// overhear reads the client's complaints, which alone tell of the messages that it keeps from us.
func (in *inbox) overhear(complaint string, attrs []slog.Attr) {
	about := map[string]any{}
	for _, attr := range attrs {
		about[attr.Key] = attr.Value.Any()
	}
	topic, _ := about["topic"].(string)
	if about["subscription"] != in.options.Subscription || fullTopic(topic) == fullTopic(in.options.deadLetterTopic()) {
		return
	}
	if strings.Contains(complaint, "failed due to decryption") {
		in.end(fmt.Errorf("%s: %w", topic, errEncrypted))
	}
	id, ok := about["msgID"].(interface {
		GetLedgerId() uint64
		GetEntryId() uint64
		GetPartition() int32
	})
	if !ok || complaint != "Discarding corrupted message" {
		return
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	in.discarded = append(in.discarded, record{
		message: discardedMessage{topic: topic, id: client.NewMessageID(int64(id.GetLedgerId()), int64(id.GetEntryId()), 0, id.GetPartition())},
		bad: fmt.Errorf("the Pulsar client discarded the message, with its key and value, as empty or damaged (%v); "+
			"send an empty value in a batch or with a property", about["validationError"]),
	})
}

// takeDiscarded returns a bad record for each message that the client has acknowledged unseen.
func (in *inbox) takeDiscarded() (records []record) {
	in.mu.Lock()
	defer in.mu.Unlock()
	records, in.discarded = in.discarded, nil
	return records
}

// discardedMessage has as much of a message as a dead letter needs. Only its place is known.
type discardedMessage struct {
	client.Message
	topic string
	id    client.MessageID
}

func (m discardedMessage) Topic() string               { return m.topic }
func (m discardedMessage) ID() client.MessageID        { return m.id }
func (discardedMessage) Key() string                   { return "" }
func (discardedMessage) OrderingKey() string           { return "" }
func (discardedMessage) Payload() []byte               { return nil }
func (discardedMessage) Properties() map[string]string { return nil }
func (discardedMessage) SchemaVersion() []byte         { return nil }
func (discardedMessage) PublishTime() time.Time        { return time.UnixMilli(0) }
func (discardedMessage) EventTime() time.Time          { return time.UnixMilli(0) }
