package pulsar

import (
	"cmp"
	"hash/maphash"
	"time"

	client "github.com/apache/pulsar-client-go/pulsar"
)

// A version is a message's publish time in microseconds, which is also a fit Cassandra timestamp, plus
// its rank among the messages for the same key in that millisecond. The rank is stored nowhere. It comes
// out the same after a restart because a millisecond's messages are acknowledged together, and so are
// either all delivered again or not at all.

// generation is how many keys the clock remembers at least.
const generation = 1 << 16

// place is where and when a message was published.
type place struct {
	millisecond          int64
	partition            uint64
	ledger, entry, index int64
}

var hashSeed = maphash.MakeSeed()

func placeOf(message client.Message) place {
	id := message.ID()
	return place{message.PublishTime().UnixMilli(), maphash.String(hashSeed, message.Topic()), id.LedgerID(), id.EntryID(), int64(id.BatchIdx())}
}

// follows reports whether p is newer than a message that arrived before it.
func (p place) follows(earlier place) bool {
	if p.millisecond != earlier.millisecond || p.partition != earlier.partition {
		return p.millisecond >= earlier.millisecond
	}
	return cmp.Or(cmp.Compare(p.ledger, earlier.ledger), cmp.Compare(p.entry, earlier.entry), cmp.Compare(p.index, earlier.index)) > 0
}

// clock remembers the newest message of each recent key.
type clock struct{ recent, older map[uint64]stamp }

type stamp struct {
	place
	version int64
}

// version is positive. For a message that is not its key's newest, such as one that has come again, it
// is the lowest that the message can have had.
func (c *clock) version(key string, p place) int64 {
	hash := maphash.String(hashSeed, key)
	version := max(p.millisecond*1000, 1)
	newest, known := c.recent[hash]
	if !known {
		newest, known = c.older[hash]
	}
	if known && !p.follows(newest.place) {
		return version
	}
	if c.recent == nil || len(c.recent) >= generation {
		if c.recent, c.older = c.older, c.recent; c.recent == nil {
			c.recent = map[uint64]stamp{}
		}
		clear(c.recent)
	}
	version = max(version, newest.version+1)
	c.recent[hash] = stamp{p, version}
	return version
}

const (
	// quietTime is how long the sink listens for more messages of a millisecond before it acknowledges them.
	quietTime = 150 * time.Millisecond
	// lookAhead is how many further messages a sink that is stopping looks at instead.
	lookAhead = 1000
)

// heldAcks are the messages that are written but not yet acknowledged, by their millisecond.
type heldAcks map[int64]*heldGroup

type heldGroup struct {
	acks     []ack
	listened time.Duration
}

type ack struct {
	to client.Consumer
	id client.MessageID
}

// add holds a finished batch, and returns the messages whose millisecond is now over.
func (h heldAcks) add(b *batch) (over []ack) {
	for i := range b.records {
		message := b.records[i].message
		millisecond := message.PublishTime().UnixMilli()
		group := h[millisecond]
		if group == nil {
			group = new(heldGroup)
			h[millisecond] = group
		}
		group.acks, group.listened = append(group.acks, ack{b.records[i].from, message.ID()}), b.listened
	}
	for _, message := range b.unread {
		delete(h, message.PublishTime().UnixMilli())
	}
	for millisecond, group := range h {
		if b.last || b.listened-group.listened >= quietTime {
			over = append(over, group.acks...)
			delete(h, millisecond)
		}
	}
	return over
}
