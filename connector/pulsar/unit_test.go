package pulsar

import (
	"errors"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	client "github.com/apache/pulsar-client-go/pulsar"
	"github.com/hamba/avro/v2"
)

func TestAvroTypes(t *testing.T) {
	var fields, members []string
	record := map[string]any{}
	instant := time.Date(2300, 1, 2, 3, 4, 5, 678901000, time.UTC)
	for i, c := range []struct {
		typ   string
		value any
		json  string
	}{
		{`"long"`, int64(-9007199254740993), `-9007199254740993`},
		{`"boolean"`, true, `true`},
		{`"float"`, float32(0.1), `0.1`},
		{`"double"`, 1e300, `1e+300`},
		{`"bytes"`, []byte{0, 255}, `"AP8="`},
		{`"null"`, nil, `null`},
		{`["null","string"]`, nil, `null`},
		{`["null","string"]`, `"é"`, `"\"é\""`},
		{`{"type":"enum","name":"size","symbols":["S","M"]}`, "M", `"M"`},
		{`{"type":"array","items":"size"}`, []string{"S", "M"}, `["S","M"]`},
		{`{"type":"map","values":{"type":"record","name":"r","fields":[{"name":"n","type":"int"}]}}`, map[string]any{"k": map[string]any{"n": 1}}, `{"k":{"n":1}}`},
		{`{"type":"fixed","name":"two","size":2}`, [2]byte{0, 255}, `"AP8="`},
		{`{"type":"bytes","logicalType":"decimal","precision":30,"scale":2}`, big.NewRat(-1234, 10), `-123.40`},
		{`{"type":"int","logicalType":"date"}`, time.Unix(-86400, 0).UTC(), `"1969-12-31"`},
		{`{"type":"int","logicalType":"time-millis"}`, 1500 * time.Millisecond, `"00:00:01.5"`},
		{`{"type":"long","logicalType":"timestamp-millis"}`, instant, `"2300-01-02T03:04:05.678Z"`},
		{`{"type":"long","logicalType":"timestamp-micros"}`, instant, `"2300-01-02T03:04:05.678901Z"`},
		{`{"type":"fixed","name":"span","size":12,"logicalType":"duration"}`, avro.LogicalDuration{Months: 1, Days: 2, Milliseconds: 3}, `"1mo2d3ms"`},
	} {
		name := string(rune('a' + i))
		fields, members = append(fields, `{"name":"`+name+`","type":`+c.typ+`}`), append(members, `"`+name+`":`+c.json)
		record[name] = c.value
	}
	writer := writerSchema{Schema: avro.MustParse(`{"type":"record","name":"all","fields":[` + strings.Join(fields, ",") + `]}`)}
	data, err := avro.Marshal(writer.Schema, record)
	if err != nil {
		t.Fatal(err)
	}
	want := "{" + strings.Join(members, ",") + "}"
	if got, err := writer.toJSON(data); string(got) != want {
		t.Errorf("got  %s, %v\nwant %s", got, err, want)
	}
	for size := range len(data) {
		if got, err := writer.toJSON(data[:size]); err == nil || !strings.Contains(err.Error(), "ends too soon") {
			t.Errorf("the first %d bytes gave %s, %v", size, got, err)
		}
	}
	if _, err := writer.toJSON(append(data, 0)); err == nil {
		t.Error("a byte too many was accepted")
	}
}

func TestAvroLimits(t *testing.T) {
	for definition, data := range map[string]string{
		`{"type":"array","items":"null"}`:                                             "\xfe\xff\xff\xff\xff\xff\xff\xff\x7f\x00",
		`{"type":"record","name":"n","fields":[{"name":"next","type":["null","n"]}]}`: strings.Repeat("\x02", 10_000) + "\x00",
		`["null","int"]`: "\x04",
	} {
		if _, err := (writerSchema{Schema: avro.MustParse(definition)}).toJSON([]byte(data)); err == nil || strings.Contains(err.Error(), "ends too soon") {
			t.Errorf("%s gave %v", definition, err)
		}
	}
}

// Versions rise within a key. A restart at any millisecond gives the same ones, and a message that comes
// again never gets a higher one.
func TestClock(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 7))
	var keys []string
	var places []place
	var versions []int64
	var first clock
	newest := map[string]int64{}
	for i, ms := int64(0), int64(1); i < 2000; i++ {
		ms += int64(random.IntN(20) / 19)
		key, p := string(rune('a'+random.IntN(3))), place{millisecond: ms, entry: i / 7, index: i % 7}
		version := first.version(key, p)
		if version <= newest[key] || version/1000 != ms {
			t.Fatalf("%v has version %d after %d", p, version, newest[key])
		}
		newest[key], keys, places, versions = version, append(keys, key), append(places, p), append(versions, version)
		if again := random.IntN(len(keys)); first.version(keys[again], places[again]) > versions[again] {
			t.Fatalf("%v got a higher version when it came again", places[again])
		}
	}
	var restarted clock
	for i, p := range places {
		if i > 0 && p.millisecond != places[i-1].millisecond && random.IntN(3) == 0 {
			restarted = clock{}
		}
		if got := restarted.version(keys[i], p); got != versions[i] {
			t.Fatalf("%v has version %d after a restart, and had %d", p, got, versions[i])
		}
	}
}

type publishedAt struct {
	client.Message
	millisecond int64
}

func (m publishedAt) PublishTime() time.Time { return time.UnixMilli(m.millisecond) }
func (m publishedAt) ID() client.MessageID   { return client.NewMessageID(0, m.millisecond, 0, 0) }

func TestAMillisecondIsAcknowledgedWhole(t *testing.T) {
	held := heldAcks{}
	add := func(b batch, want int, milliseconds ...int64) {
		t.Helper()
		for _, ms := range milliseconds {
			b.records = append(b.records, record{message: publishedAt{millisecond: ms}})
		}
		if got := held.add(&b); len(got) != want {
			t.Errorf("acknowledged %v, want %d", got, want)
		}
	}
	add(batch{}, 0, 1, 1, 1, 2)
	add(batch{listened: quietTime}, 3, 2, 3, 4)
	add(batch{listened: quietTime, last: true, unread: []client.Message{publishedAt{millisecond: 4}}}, 3)
}

func TestBadOptions(t *testing.T) {
	for want, edit := range map[string]func(*Options){
		"URL":                 func(o *Options) { o.URL = "localhost:6650" },
		"format":              func(o *Options) { o.Format = "xml" },
		"subscription type":   func(o *Options) { o.SubscriptionType = "all" },
		"dead-letter":         func(o *Options) { o.DeadLetterTopic = "persistent://public/default/t" },
		"go together":         func(o *Options) { o.URL, o.CertFile = "pulsar+ssl://host", "cert.pem" },
		"pulsar+ssl":          func(o *Options) { o.CAFile = "ca.pem" },
		"https":               func(o *Options) { o.URL, o.AdminURL = "pulsar+ssl://host", "http://host" },
		"password":            func(o *Options) { o.AdminURL = "http://ada:secret@host" },
		"needs the admin URL": func(o *Options) { o.Format, o.Token = Avro, "secret" },
		"format string":       func(o *Options) { o.KeyColumn = "k" },
	} {
		o := Options{URL: "pulsar://host", Topics: []string{"t"}, Subscription: "s", Format: JSON}
		if err := o.Check(); err != nil {
			t.Fatal(err)
		}
		edit(&o)
		if err := o.Check(); !errors.Is(err, ErrBadOptions) || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
