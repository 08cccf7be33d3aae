package pulsar

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	client "github.com/apache/pulsar-client-go/pulsar"

	"github.com/lucandra/lucandra/connector/table"
	"github.com/lucandra/lucandra/schema"
)

// decode fails only if the sink cannot go on. A fault of the message is in the record.
func (s *Sink) decode(ctx context.Context, message client.Message) (r record, err error) {
	r.message = message
	source := message.Payload()
	switch {
	case message.IsNullValue() && message.Key() == "":
		r.bad = errors.New("a null message deletes by its key, and this one has none")
	case message.IsNullValue():
		r.op.Delete = true
	case s.options.Format == String:
		source = s.keyAndValue(message)
	case s.options.Format == Avro:
		var writer writerSchema
		if writer, err = s.writerSchema(ctx, message); err != nil {
			return r, err
		}
		source, r.bad = writer.toJSON(source)
	}
	if r.bad != nil {
		return r, nil
	}
	scope, err := s.address(&r, source)
	if r.bad = err; err == nil {
		r.op.Version = s.clock.version(scope, placeOf(message))
	}
	return r, nil
}

// address says what the record writes, and returns the key within which its order matters.
func (s *Sink) address(r *record, source []byte) (scope string, err error) {
	to := s.table.Load()
	switch {
	case to == nil && r.op.Delete:
		r.op.ID = r.message.Key()
		return r.op.ID, schema.CheckID(r.op.ID)
	case to == nil:
		r.op.Source = source
		r.op.ID, err = s.documentID(r.message, source)
		return r.op.ID, err
	}
	r.source = source
	if err := r.convert(to); err != nil {
		return "", err
	}
	return r.change.Scope, nil
}

func (r *record) convert(to *table.Table) (err error) {
	if r.table = to; r.op.Delete {
		r.change, err = to.Deletion(r.message.Key())
	} else {
		r.change, err = to.Convert(schema.Document{Source: r.source})
	}
	return err
}

// stringKey is the message's key, or its value if it has none.
func stringKey(message client.Message) []byte {
	if key := message.Key(); key != "" {
		return []byte(key)
	}
	return message.Payload()
}

func (s *Sink) keyAndValue(message client.Message) []byte {
	key := stringKey(message)
	source := make([]byte, 0, len(key)+len(message.Payload())+64)
	member := func(before byte, name string, text []byte) {
		source = append(schema.AppendQuoted(append(source, before), []byte(name)), ':')
		if s.options.Table != nil {
			source = append(source, s.options.Table.TextValue(name, text)...)
		} else {
			source = schema.AppendQuoted(source, text)
		}
	}
	member('{', s.options.keyColumn(), key)
	member(',', s.options.valueColumn(), message.Payload())
	return append(source, '}')
}

func (s *Sink) documentID(message client.Message, source []byte) (string, error) {
	if s.options.Format == String {
		return string(stringKey(message)), nil
	}
	names := []string{schema.IDField, "id"}
	if s.options.IDField != "" {
		names = []string{s.options.IDField}
	}
	for _, name := range names {
		raw, ok := schema.Member(source, name)
		if !ok || string(raw) == "null" {
			continue
		}
		if text, ok := schema.Unquote(raw); ok {
			return string(text), nil
		}
		if _, err := strconv.ParseFloat(string(raw), 64); err != nil {
			return "", fmt.Errorf("the id field %q must be a string or a number, not %.60s", name, raw)
		}
		return string(raw), nil
	}
	switch {
	case s.options.IDField != "":
		return "", fmt.Errorf("the id field %q is missing", s.options.IDField)
	case message.Key() != "":
		return message.Key(), nil
	}
	return messageID(message), nil
}

// messageID is unique within a cluster, because a ledger belongs to one topic.
func messageID(message client.Message) string {
	id := message.ID()
	return fmt.Sprintf("%d:%d:%d:%d", id.LedgerID(), id.EntryID(), id.PartitionIdx(), id.BatchIdx())
}
