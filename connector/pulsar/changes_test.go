package pulsar_test

import (
	"context"
	"testing"
	"time"

	client "github.com/apache/pulsar-client-go/pulsar"

	"github.com/lucandra/lucandra/connector/pulsar"
	"github.com/lucandra/lucandra/internal/tabletest"
	"github.com/lucandra/lucandra/schema"
)

func testAddedColumns(t *testing.T, k *tabletest.Keyspace) {
	s := newStream(t, pulsar.JSON)
	k.Exec(t, "CREATE TYPE ks.place (city text)", "CREATE TABLE ks.growing (id int PRIMARY KEY, home frozen<place>)")
	s.options.Table = k.Open(t, "growing", false)
	sink, err := pulsar.Open(t.Context(), s.options)
	must(t, err)
	defer sink.Close()

	k.Exec(t, "ALTER TABLE ks.growing ADD born date", "ALTER TYPE ks.place ADD zip int")
	s.send(client.ProducerOptions{}, `={"id":1,"born":"1990-01-02","home":{"city":"Oslo","zip":150}}`, `unfit={"id":2,"born":"soon"}`)
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	defer stop()
	go stopAfter(ctx, sink, 2, stop)
	must(t, sink.Run(ctx))

	k.Want(t, "* FROM ks.growing", `{"id": 1, "born": "1990-01-02", "home": {"city": "Oslo", "zip": 150}}`)
	s.wantDocuments(`1={"id":1,"born":"1990-01-02","home":{"city":"Oslo","zip":150}}`)
	s.wantDeadLetters(map[string]string{"unfit": `column "born"`})
	snapshot, err := s.options.Index.Snapshot(t.Context())
	must(t, err)
	if born, _ := snapshot.Schema().Field("born"); born.Type != schema.Date || sink.Stats().DroppedFields != 0 {
		t.Errorf("got the field %+v after %+v", born, sink.Stats())
	}
}

// After each message the index has what a load of the table would give it.
func testStaticColumns(t *testing.T, k *tabletest.Keyspace) {
	s := newStream(t, pulsar.JSON)
	k.Exec(t, "CREATE TABLE ks.teams (team text, member int, coach text STATIC, PRIMARY KEY (team, member))")
	s.options.Table = k.Open(t, "teams", false)
	for _, messages := range [][]string{
		{`={"team":"a","member":null,"coach":"Ada"}`},
		{`={"team":"a","member":1}`, `={"team":"a","member":2}`, `={"team":"a","member":3}`, `={"team":"b","member":1}`},
		{`={"team":"a","member":1,"coach":"Ben"}`},
		{`={"team":"a","member":null,"coach":"Cy"}`},
		{`["a",1]`, `["a",2]`, `["a",3]`},
	} {
		s.send(client.ProducerOptions{}, messages...)
		s.run(int64(len(messages)))
		var want []string
		for doc, err := range s.options.Table.Scan(t.Context()) {
			must(t, err)
			want = append(want, doc.ID+"="+string(doc.Source))
		}
		s.wantDocuments(want...)
	}
	s.wantDocuments(`["a",null]={"team":"a","member":null,"coach":"Cy"}`, `["b","1"]={"team":"b","member":1,"coach":null}`)
}
