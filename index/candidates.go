package index

import (
	"context"

	"github.com/lucandra/lucandra/store"
)

const maxReserved = 32

// reservation is unused ids of small objects whose candidates are recorded.
type reservation struct {
	objects []store.ObjectID
	stamp   int64
}

// reservedObject returns a new id with a candidate of a stamp. While commits follow each other it
// records more and more at once, so that few of them wait for that. A sweep clears what is left.
func (ix *Index) reservedObject(ctx context.Context, stamp int64) (store.ObjectID, error) {
	c := ix.catalog
	c.mu.Lock()
	a := ix.enter()
	r := a.reserved
	a.reserved = reservation{}
	c.mu.Unlock()
	defer ix.leave(a)

	if len(r.objects) == 0 || r.stamp != stamp {
		r = reservation{make([]store.ObjectID, min(max(2*cap(r.objects), 1), maxReserved)), stamp}
		for i := range r.objects {
			r.objects[i] = store.NewObjectID(0)
		}
		if err := ix.addCandidates(ctx, r.objects, stamp); err != nil {
			return store.ObjectID{}, err
		}
	}
	object := r.objects[len(r.objects)-1]
	c.mu.Lock()
	defer c.mu.Unlock()
	a.reserved = reservation{r.objects[:len(r.objects)-1], stamp}
	return object, nil
}

func (ix *Index) addCandidates(ctx context.Context, objects []store.ObjectID, stamp int64) error {
	if len(objects) == 0 {
		return nil
	}
	candidates := make([]store.Candidate, len(objects))
	for i, object := range objects {
		candidates[i] = store.Candidate{Object: object, Stamp: stamp}
	}
	return ix.catalog.store.AddCandidates(ctx, ix.name, candidates)
}
