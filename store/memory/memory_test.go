package memory_test

import (
	"slices"
	"testing"

	"github.com/lucandra/lucandra/store"
	"github.com/lucandra/lucandra/store/memory"
	"github.com/lucandra/lucandra/store/storetest"
)

func TestSuite(t *testing.T) {
	storetest.Run(t, func(*testing.T) store.Store { return memory.New() })
}

func TestDeleteBeatsALateCreate(t *testing.T) {
	s := memory.New()
	late, unfinished := store.NewObjectID(0), store.NewObjectID(0)
	if err := s.Delete(t.Context(), "i", late); err != nil {
		t.Fatal(err)
	}
	for _, object := range []store.ObjectID{late, unfinished} {
		if _, err := s.Create(t.Context(), "i", object); err != nil {
			t.Fatal(err)
		}
	}
	if got := s.Objects("i"); !slices.Equal(got, []store.ObjectID{unfinished}) {
		t.Errorf("got objects %v, want only %v", got, unfinished)
	}
}
