package ingest

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math/big"
	"strings"
	"testing"
	"time"

	"github.com/hamba/avro/v2/ocf"

	"github.com/lucandra/lucandra/schema"
)

func avroContainer(t *testing.T, codec ocf.CodecName) string {
	var file bytes.Buffer
	encoder, err := ocf.NewEncoder(`{"type":"record","name":"r","fields":[
		{"name":"id","type":"long"},
		{"name":"note","type":["null","string"]},
		{"name":"tags","type":{"type":"array","items":"string"}},
		{"name":"ratio","type":"float"},
		{"name":"day","type":{"type":"int","logicalType":"date"}},
		{"name":"at","type":{"type":"long","logicalType":"timestamp-millis"}},
		{"name":"price","type":{"type":"bytes","logicalType":"decimal","precision":9,"scale":2}}]}`,
		&file, ocf.WithCodec(codec), ocf.WithBlockLength(1))
	if err != nil {
		t.Fatal(err)
	}
	at := time.Date(2021, 3, 2, 18, 0, 0, 5e6, time.UTC)
	for i, note := range []any{"café", nil} {
		err = errors.Join(err, encoder.Encode(map[string]any{"id": int64(1<<53 + i), "note": note, "tags": []string{"a"},
			"ratio": float32(0.1), "day": at, "at": at, "price": big.NewRat(-1250, 100)}))
	}
	if err = errors.Join(err, encoder.Close()); err != nil {
		t.Fatal(err)
	}
	return file.String()
}

func TestAvro(t *testing.T) {
	for _, codec := range []ocf.CodecName{ocf.Null, ocf.Deflate, ocf.Snappy, ocf.ZStandard} {
		expect(t, read(t, "f", gzipped(avroContainer(t, codec)), Options{}),
			`9007199254740992 {"id":9007199254740992,"note":"café","tags":["a"],"ratio":0.1,"day":"2021-03-02","at":"2021-03-02T18:00:00.005Z","price":-12.50}`,
			`9007199254740993 {"id":9007199254740993,"note":null,…`)
	}
}

func TestAvroThatIsCutOffFails(t *testing.T) {
	file := avroContainer(t, ocf.Null)
	sync := file[len(file)-avroSyncSize:]
	for size := len(avroMagic); size < len(file); size++ {
		if cut := file[:size]; !strings.HasSuffix(cut, sync) {
			lines := read(t, "f", cut, Options{})
			expect(t, lines[max(len(lines)-1, 0):], "fatal: f: the Avro file is cut off…")
		}
	}
}

func TestAvroThatJavaWrites(t *testing.T) {
	sized := func(data string) string { return string(binary.AppendVarint(nil, int64(len(data)))) + data }
	const text = `{"type":"record","name":"Outer$Café","fields":[
		{"name":"id","type":"string","default":null},
		{"name":"créé","type":{"type":"long","logicalType":"timestamp-nanos"}},
		{"name":"$local","type":{"type":"long","logicalType":"local-timestamp-nanos"}}]}`
	const created = "2021-03-02T18:00:00.123456789Z"
	record := binary.AppendVarint(binary.AppendVarint([]byte(sized("a")), 1614708000123456789), -1)
	sync := strings.Repeat("s", avroSyncSize)
	file := avroMagic + "\x02" + sized("avro.schema") + sized(text) + "\x00" + sync + "\x02" + sized(string(record)) + sync
	expect(t, read(t, "f", file, Options{}), `a {"id":"a","créé":"`+created+`","$local":"1969-12-31T23:59:59.999999999Z"}`)
	if _, _, ok := schema.ParseDate(created); !ok {
		t.Errorf("%s is not indexed as a date", created)
	}
}
