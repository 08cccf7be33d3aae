package index_test

import (
	"context"
	"fmt"
	"log"

	"github.com/lucandra/lucandra/index"
	"github.com/lucandra/lucandra/schema"
	"github.com/lucandra/lucandra/store/memory"
)

func Example() {
	ctx := context.Background()
	catalog, err := index.NewCatalog(memory.New(), index.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer catalog.Close(ctx)

	notes := catalog.Index("notes")
	if _, err := notes.Apply(ctx, index.Op{Document: schema.Document{ID: "n1", Source: []byte(`{"title": "Green tea"}`)}}); err != nil {
		log.Fatal(err)
	}
	reader, err := notes.Reader(ctx)
	if err != nil {
		log.Fatal(err)
	}
	for term, err := range reader.Terms(ctx, "title", schema.KindWords) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(string(term.Bytes), term.DocFreq)
	}
	// Output:
	// green 1
	// tea 1
}
