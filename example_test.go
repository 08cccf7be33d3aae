package lucandra_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/lucandra/lucandra"
	"github.com/lucandra/lucandra/query"
	"github.com/lucandra/lucandra/schema"
)

type message struct {
	From    string `json:"from"`
	Subject string `json:"subject"`
	Body    string `json:"body,omitempty"`
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// sampleInbox returns an index of three messages.
func sampleInbox(ctx context.Context) *lucandra.Index {
	db, err := lucandra.Open(ctx, "memory:")
	check(err)
	inbox := db.Index("inbox")
	check(inbox.Put(ctx, "m1", message{From: "ada", Subject: "Invoice for March"}))
	check(inbox.Put(ctx, "m2", message{From: "ben", Subject: "Lunch in March?"}))
	check(inbox.Put(ctx, "m3", message{From: "ada", Subject: "Lunch"}))
	return inbox
}

func Example() {
	ctx := context.Background()
	db, err := lucandra.Open(ctx, "memory:") // or a folder, or "cassandra://127.0.0.1/lucandra"
	check(err)
	defer db.Close()

	inbox := db.Index("inbox-42")
	check(inbox.Put(ctx, "m1", message{From: "ada", Subject: "Invoices for March"}))
	check(inbox.Put(ctx, "m2", message{From: "ben", Subject: "Invoice overdue"}))

	result, err := inbox.Search(ctx, `subject:invoice* AND from:ada`)
	check(err)
	for _, hit := range result.Hits {
		var m message
		check(hit.Decode(&m))
		fmt.Println(hit.ID, m.Subject)
	}
	// Output: m1 Invoices for March
}

func ExampleIndex_Search() {
	ctx := context.Background()
	result, err := sampleInbox(ctx).Search(ctx, "march OR lunch",
		lucandra.Limit(1), lucandra.Facet("from"), lucandra.Highlight("subject"))
	check(err)
	fmt.Println(result.Total, result.Hits[0].Highlights["subject"][0].HTML(), result.Facets[0].Buckets)
	// Output: 3 <mark>Lunch</mark> in <mark>March</mark>? [{ada 2} {ben 1}]
}

func ExampleIndex_Run() {
	ctx := context.Background()
	typed := `lunch" OR (` // A query made of values takes users' text as it is.
	result, err := sampleInbox(ctx).Run(ctx, &lucandra.Request{
		Query: query.Bool{
			Must:   []query.Query{query.Match{Field: "subject", Text: typed, Join: query.AnyWord}},
			Filter: []query.Query{query.Match{Field: "from", Text: "ada"}},
		},
		Limit: 10,
	})
	check(err)
	fmt.Println(result.Total, result.Hits[0].ID)
	// Output: 1 m3
}

func ExampleIfRevision() {
	ctx := context.Background()
	inbox := sampleInbox(ctx)
	read, err := inbox.Get(ctx, "m1")
	check(err)
	check(inbox.Put(ctx, "m1", message{Subject: "Someone else's edit"}))

	err = inbox.Put(ctx, "m1", message{Subject: "My edit"}, lucandra.IfRevision(read.Revision))
	fmt.Println(errors.Is(err, lucandra.ErrConflict))
	// Output: true
}

func ExampleIndex_ApplyEach() {
	ctx := context.Background()
	outcomes, err := sampleInbox(ctx).ApplyEach(ctx,
		lucandra.Op{Document: lucandra.Document{ID: "m1", Version: 2}, Delete: true},
		lucandra.Op{Document: lucandra.Document{ID: "m1", Version: 1, Source: []byte(`{"subject": "Delivered late"}`)}},
		lucandra.Op{Document: lucandra.Document{ID: "m2", Source: []byte(`{}`)}, If: lucandra.Condition{Absent: true}},
	)
	check(err)
	fmt.Println(outcomes[0].Existed, outcomes[1].Stale, outcomes[2].Err)
	// Output: true true conflict: document "m2" already exists
}

func ExampleIndex_Writer() {
	ctx := context.Background()
	w, err := sampleInbox(ctx).Writer(ctx, lucandra.WriterOptions{Fields: map[string]schema.Type{"size": schema.Number}})
	check(err)
	defer w.Abort()
	for i := range 1000 {
		check(w.Add(lucandra.Document{ID: fmt.Sprint("m", i), Source: fmt.Appendf(nil, `{"size": %d}`, i)}))
	}
	summary, err := w.Commit(ctx)
	check(err)
	fmt.Println(summary.Added, "added,", summary.Replaced, "replaced")
	// Output: 997 added, 3 replaced
}

func ExampleSnapshot_Documents() {
	ctx := context.Background()
	inbox := sampleInbox(ctx)
	snapshot, err := inbox.Snapshot(ctx)
	check(err)
	fromAda := query.Match{Field: "from", Text: "ada"}
	_, err = inbox.DeleteByQuery(ctx, fromAda)
	check(err)

	for doc, err := range snapshot.Documents(ctx, fromAda) {
		check(err)
		fmt.Println(doc.ID, string(doc.Source))
	}
	// Output:
	// m1 {"from":"ada","subject":"Invoice for March"}
	// m3 {"from":"ada","subject":"Lunch"}
}

func ExampleSnapshot_Reader() {
	ctx := context.Background()
	snapshot, err := sampleInbox(ctx).Snapshot(ctx)
	check(err)
	for term, err := range snapshot.Reader().Terms(ctx, "from", schema.KindWords) {
		check(err)
		postings, err := term.Postings()
		check(err)
		fmt.Printf("%s %+v\n", term.Bytes, postings)
	}
	// Output:
	// ada [{Doc:0 Freq:1} {Doc:2 Freq:1}]
	// ben [{Doc:1 Freq:1}]
}
