package pulsar_test

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"testing"
	"time"

	client "github.com/apache/pulsar-client-go/pulsar"
	"github.com/hamba/avro/v2"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/lucandra/lucandra"
	"github.com/lucandra/lucandra/connector/pulsar"
	"github.com/lucandra/lucandra/connector/table"
	"github.com/lucandra/lucandra/internal/pulsartest"
	"github.com/lucandra/lucandra/internal/tabletest"
	"github.com/lucandra/lucandra/internal/testenv"
	"github.com/lucandra/lucandra/schema"
)

var must = tabletest.Must

// stream is a fresh topic with an empty index.
type stream struct {
	*testing.T
	*pulsartest.Broker
	topic   string
	options pulsar.Options
}

func newStream(t *testing.T, format pulsar.Format) *stream {
	url, admin := testenv.Pulsar(t), os.Getenv("LUCANDRA_TEST_PULSAR_ADMIN")
	s := &stream{T: t, Broker: pulsartest.Connect(t, client.ClientOptions{URL: url}), topic: "test-" + rand.Text()}
	s.options = pulsar.Options{
		URL: url, AdminURL: admin, Topics: []string{s.topic}, Subscription: "sink", DeadLetterTopic: s.topic + "-dead",
		Format: format, Index: tabletest.NewIndex(t), Logger: slog.New(slog.NewTextHandler(t.Output(), nil)),
	}
	return s
}

// send publishes messages spelled KEY=VALUE. One with no "=" is null.
func (s *stream) send(options client.ProducerOptions, messages ...string) {
	s.Helper()
	options.Topic = s.topic
	var all []*client.ProducerMessage
	for _, text := range messages {
		key, value, hasValue := strings.Cut(text, "=")
		if all = append(all, &client.ProducerMessage{Key: key}); hasValue {
			all[len(all)-1].Payload = []byte(value)
		}
	}
	s.Send(options, all...)
}

// run runs a sink until it has dealt with so many messages.
func (s *stream) run(messages int64) pulsar.Stats {
	s.Helper()
	sink, err := pulsar.Open(s.Context(), s.options)
	must(s, err)
	defer sink.Close()
	ctx, stop := context.WithTimeout(s.Context(), 2*time.Minute)
	defer stop()
	go stopAfter(ctx, sink, messages, stop)
	must(s, sink.Run(ctx))
	stats := sink.Stats()
	if stats.Received != messages || stats.Acknowledged != messages {
		s.Fatalf("got %+v, want %d messages", stats, messages)
	}
	return stats
}

func stopAfter(ctx context.Context, sink *pulsar.Sink, messages int64, stop func()) {
	for ctx.Err() == nil && sink.Stats().Received < messages {
		time.Sleep(5 * time.Millisecond)
	}
	stop()
}

// wantDocuments takes ID=SOURCE.
func (s *stream) wantDocuments(want ...string) {
	s.Helper()
	var got []string
	for id, doc := range tabletest.Documents(s, s.options.Index) {
		got = append(got, id+"="+string(doc.Source))
	}
	tabletest.Same(s, got, want)
}

// wantDeadLetters takes a part of the reason for each key.
func (s *stream) wantDeadLetters(reasons map[string]string) []client.Message {
	s.Helper()
	letters := s.ReadAll(s.options.DeadLetterTopic)
	for _, letter := range letters {
		want, ok := reasons[letter.Key()]
		if got := letter.Properties()[pulsar.ReasonProperty]; !ok || !strings.Contains(got, want) {
			s.Errorf("the dead letter %q has the reason %q, want %q", letter.Key(), got, want)
		}
	}
	if len(letters) != len(reasons) {
		s.Fatalf("got %d dead letters, want %d", len(letters), len(reasons))
	}
	return letters
}

func TestIndexIDsAndDeletes(t *testing.T) {
	s := newStream(t, pulsar.JSON)
	s.options.Fields = map[string]schema.Type{"n": schema.Number}
	s.options.Metrics = prometheus.NewRegistry()
	many := `{"id":"many"`
	for i := range schema.MaxFields {
		many += fmt.Sprintf(`,"f%d":1`, i)
	}
	// All of it is a backlog, which a new subscription must not skip.
	s.send(client.ProducerOptions{}, `route={"id":42}`, `k={"n":1}`, `gone={"n":2}`, `gone`, ``, `typed={"n":"x"}`,
		`list={"id":[1]}`, `empty=`, `many=`+many+`}`, `={"_id":"a","id":"b"}`)
	s.run(10)
	s.wantDocuments(`42={"id":42}`, `k={"n":1}`, `a={"_id":"a","id":"b"}`)
	s.wantDeadLetters(map[string]string{"": "has none", "typed": "number", "list": "string or a number", "empty": "", "many": "fields"})

	families, err := s.options.Metrics.(prometheus.Gatherer).Gather()
	must(t, err)
	counts := map[string]float64{}
	for _, family := range families {
		counts[family.GetName()] = family.GetMetric()[0].GetCounter().GetValue()
	}
	if counts["lucandra_sink_written_total"] != 5 || counts["lucandra_sink_dead_letters_total"] != 5 {
		t.Errorf("got the metrics %v", counts)
	}
}

func TestDeadLettersOnAnySubscriptionType(t *testing.T) {
	for _, kind := range []string{"exclusive", "failover", "shared", "key_shared"} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			s := newStream(t, pulsar.JSON)
			s.options.SubscriptionType = kind
			s.Subscribe(s.topic, "keeps the messages").Close()
			s.send(client.ProducerOptions{DisableBatching: true}, `bad={"cut`, `good={}`)
			s.run(2)

			rewind := s.Subscribe(s.topic, "sink")
			must(t, rewind.SeekByTime(time.UnixMilli(1)))
			rewind.Close()
			if again := s.run(2); again.DeadLetters != 0 {
				t.Errorf("the second delivery gave %+v", again)
			}
			s.wantDocuments(`good={}`)
			letter := s.wantDeadLetters(map[string]string{"bad": "JSON"})[0]
			if string(letter.Payload()) != `{"cut` || !strings.HasSuffix(letter.Properties()[pulsar.TopicProperty], s.topic) {
				t.Errorf("got %q with %v", letter.Payload(), letter.Properties())
			}
		})
	}
}

func TestTheLargestMessageCanBeADeadLetter(t *testing.T) {
	s := newStream(t, pulsar.JSON)
	const size = 5<<20 - 100
	s.send(client.ProducerOptions{DisableBatching: true}, "big="+strings.Repeat("x", size))
	s.run(1)
	if got := s.wantDeadLetters(map[string]string{"big": "JSON"})[0].Properties()[pulsar.CutProperty]; got != fmt.Sprint(size) {
		t.Errorf("cut from %q", got)
	}
}

func TestTables(t *testing.T) {
	testenv.Pulsar(t)
	k := tabletest.New(t)
	k.Exec(t, "CREATE TABLE ks.words (word text PRIMARY KEY, meaning text)",
		"CREATE TABLE ks.orders (shop text, id bigint, state text, items list<text>, total decimal, PRIMARY KEY (shop, id))")
	for name, test := range map[string]func(*testing.T, *tabletest.Keyspace){
		"string": testString, "json": testJSON, "avro": testAvro, "order within a key": testOrder, "a dropped table": testDropped,
		"added columns": testAddedColumns, "static columns": testStaticColumns,
	} {
		t.Run(name, func(t *testing.T) { test(t, k) })
	}
}

func testString(t *testing.T, k *tabletest.Keyspace) {
	s := newStream(t, pulsar.String)
	s.options.Table = k.Open(t, "words", false)
	if _, err := pulsar.Open(t.Context(), s.options); err == nil || !strings.Contains(err.Error(), `no column "key"`) {
		t.Errorf("got %v", err)
	}
	s.options.KeyColumn, s.options.ValueColumn = "word", "meaning"
	s.send(client.ProducerOptions{}, `tea=a "drink"`, `=no key`, `old=x`, `old`, "bytes=\xff")
	s.run(5)
	k.Want(t, "* FROM ks.words", `{"word": "tea", "meaning": "a \"drink\""}`, `{"word": "no key", "meaning": "no key"}`)
	s.wantDocuments(`tea={"word":"tea","meaning":"a \"drink\""}`, `no key={"word":"no key","meaning":"no key"}`)
	s.wantDeadLetters(map[string]string{"bytes": "UTF-8"})
}

func testJSON(t *testing.T, k *tabletest.Keyspace) {
	s := newStream(t, pulsar.JSON)
	s.options.Table = k.Open(t, "orders", false)
	k.Exec(t, "INSERT INTO ks.orders (shop, id, state, total) VALUES ('json', 1, 'CA', 5) USING TIMESTAMP 1")
	registered := client.NewJSONSchema(`{"type":"record","name":"order","fields":[{"name":"shop","type":"string"}]}`, nil)
	s.send(client.ProducerOptions{Schema: registered}, `={"shop":"json","id":1,"total":null,"items":["a"],"extra":1}`)
	s.send(client.ProducerOptions{}, `={"shop":"json","id":2}`, `["json",2]`, `keyless={"shop":"json"}`, `wrong={"shop":"json","id":1.5}`)
	if stats := s.run(5); stats.DroppedFields != 1 {
		t.Errorf("got %+v", stats)
	}
	k.Want(t, "* FROM ks.orders WHERE shop = 'json'", `{"shop": "json", "id": 1, "items": ["a"], "state": "CA", "total": null}`)
	s.wantDocuments(`["json","1"]={"shop":"json","id":1,"items":["a"],"state":"CA","total":null}`)
	s.wantDeadLetters(map[string]string{"keyless": `"id" is missing`, "wrong": `column "id"`})

	k.Exec(t, "DELETE FROM ks.orders WHERE shop = 'json'")
	summary, err := s.options.Table.Load(t.Context(), s.options.Index, table.LoadOptions{Sync: true})
	if err != nil || summary.Deleted != 1 {
		t.Errorf("a sync does not take the sink's document for the table's: %+v, %v", summary, err)
	}
}

func testAvro(t *testing.T, k *tabletest.Keyspace) {
	s := newStream(t, pulsar.Avro)
	s.options.Table = k.Open(t, "orders", false)
	const head = `{"type":"record","name":"order","fields":[{"name":"shop","type":"string"},`
	const first = head + `{"name":"id","type":"int"},{"name":"state","type":"string","default":""}]}`
	const second = head + `{"name":"items","type":{"type":"array","items":"string"},"default":[]},{"name":"id","type":"int"}]}`
	encode := func(definition string, record map[string]any) string {
		record["shop"] = "avro"
		data, err := avro.Marshal(avro.MustParse(definition), record)
		must(t, err)
		return string(data)
	}
	whole := encode(first, map[string]any{"id": 1, "state": "CA"})
	s.send(client.ProducerOptions{Schema: client.NewAvroSchema(first, nil)}, "="+whole, "cut="+whole[:len(whole)-3])
	s.send(client.ProducerOptions{Schema: client.NewAvroSchema(second, nil)}, "="+encode(second, map[string]any{"id": 1, "items": []string{"a"}}))
	s.send(client.ProducerOptions{}, "raw="+whole)
	s.run(4)
	s.wantDocuments(`["avro","1"]={"shop":"avro","id":1,"items":["a"],"state":"CA","total":null}`)
	s.wantDeadLetters(map[string]string{"cut": `field "state": the data ends too soon`, "raw": "no schema version"})
}

func testOrder(t *testing.T, k *tabletest.Keyspace) {
	s := newStream(t, pulsar.JSON)
	index, orders := s.options.Index, k.Open(t, "orders", false)
	keeper := s.Subscribe(s.topic, "all but the first")
	// Cassandra would break a tie in favour of the greater value, which is the first.
	const message = `k={"shop":"order","id":1,"state":%q,"items":[%[1]q]}`
	var count int64
	var first, second client.Message
	for first == nil || !first.PublishTime().Equal(second.PublishTime()) {
		if first != nil {
			must(t, keeper.Ack(first))
		}
		s.send(client.ProducerOptions{DisableBatching: true}, fmt.Sprintf(message, "z"), fmt.Sprintf(message, "a"))
		first, second, count = (<-keeper.Chan()).Message, (<-keeper.Chan()).Message, count+2
		must(t, keeper.Ack(second))
		if count == 2 {
			for _, name := range []string{"index", "table", "both"} {
				s.Subscribe(s.topic, name).Close()
			}
		}
	}
	keeper.Close()

	check := func() {
		t.Helper()
		k.Want(t, "state, items FROM ks.orders WHERE shop = 'order'", `{"state": "a", "items": ["a"]}`)
		s.wantDocuments(`1={"shop":"order","id":1,"state":"a","items":["a"]}`)
	}
	run := func(subscription string, to *table.Table, ix *lucandra.Index, messages int64) {
		t.Helper()
		options := s.options
		defer func() { s.options = options }()
		s.options.Subscription, s.options.Table, s.options.Index = subscription, to, ix
		s.run(messages)
	}
	run("index", nil, index, count)
	run("table", orders, nil, count)
	check()

	late := s.Subscribe(s.topic, "also all but the first")
	for range count {
		if m := <-late.Chan(); m.ID().String() != first.ID().String() {
			must(t, late.Ack(m.Message))
		}
	}
	late.Close()
	run("all but the first", nil, index, 1)
	run("also all but the first", orders, nil, 1)
	run("both", orders, tabletest.NewIndex(t), count)
	check()
}

func testDropped(t *testing.T, k *tabletest.Keyspace) {
	s := newStream(t, pulsar.JSON)
	k.Exec(t, "CREATE TABLE ks.brief (id int PRIMARY KEY)")
	s.options.Table = k.Open(t, "brief", false)
	sink, err := pulsar.Open(t.Context(), s.options)
	must(t, err)
	defer sink.Close()
	k.Exec(t, "DROP TABLE ks.brief")
	s.send(client.ProducerOptions{}, `={"id":1}`)
	if err := sink.Run(t.Context()); !errors.Is(err, table.ErrUnusable) || sink.Stats().Acknowledged != 0 {
		t.Errorf("got %v after %+v", err, sink.Stats())
	}
	s.wantDeadLetters(nil)
}
