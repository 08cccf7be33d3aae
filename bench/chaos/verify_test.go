package main

import (
	"slices"
	"testing"

	"github.com/lucandra/lucandra"
)

// A run proves something only if its checks can fail.
func TestChecksFindEachKindOfViolation(t *testing.T) {
	next := batch{0, 7}.ops()
	changed := batch{0, 2}.documents()[0]
	changed.Source = []byte(`{"writer":0,"batch":2}`)
	for name, ops := range map[string][]lucandra.Op{
		"sound":          next,
		"half a batch":   next[:len(next)-1],
		"batch, no head": next[1:],
		"lost commit":    {{Document: batch{0, 5}.head()}},
		"lost document":  {{Document: lucandra.Document{ID: changed.ID}, Delete: true}},
		"revived":        {{Document: batch{0, 1}.documents()[0]}},
		"doubled":        {{Document: lucandra.Document{ID: "copy", Source: next[1].Source}}},
		"changed":        {{Document: changed}},
	} {
		t.Run(name, func(t *testing.T) {
			db, err := openDB(t.Context(), "memory:")
			if err != nil {
				t.Fatal(err)
			}
			defer db.Close()
			var history [][]lucandra.Op
			for number := 1; number <= 6; number++ {
				history = append(history, batch{0, number}.ops())
			}
			for _, commit := range append(history, slices.Clone(ops)) {
				if _, err := db.Index(indexName).Apply(t.Context(), commit...); err != nil {
					t.Fatal(err)
				}
			}
			r := &run{}
			r.acknowledged[0].Store(6)
			_, err = r.verifyEverything(t.Context(), db.Index(indexName))
			if name == "sound" && err != nil || name != "sound" && !isViolation(err) {
				t.Errorf("got %v", err)
			}
		})
	}
}
