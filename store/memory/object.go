package memory

import (
	"cmp"
	"context"
	"slices"

	"github.com/lucandra/lucandra/store"
)

const deletesPerGeneration = 1 << 14

type objectName struct {
	index string
	id    store.ObjectID
}

type object struct{ rows []row }

type row struct {
	key  store.Key
	data []byte
}

// Create implements store.Store.
func (s *Store) Create(ctx context.Context, index string, id store.ObjectID) (store.ObjectWriter, error) {
	if err := cmp.Or(ctx.Err(), store.CheckIndexName(index)); err != nil {
		return nil, err
	}
	name, created := objectName{index, id}, &object{}
	s.mu.Lock()
	defer s.mu.Unlock()
	_, deleted := s.deleted[name]
	_, deletedEarlier := s.deletedEarlier[name]
	if !deleted && !deletedEarlier {
		s.objects[name] = created
	}
	return &writer{ctx: ctx, store: s, object: created}, nil
}

// Read implements store.Store.
func (s *Store) Read(ctx context.Context, index string, rows []store.RowRef, _ store.Level) ([][]byte, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	found := make([][]byte, len(rows))
	s.mu.RLock()
	defer s.mu.RUnlock()
	for i, ref := range rows {
		o := s.objects[objectName{index, ref.Object}]
		if o != nil && int64(ref.Key.Row) < int64(len(o.rows)) && o.rows[ref.Key.Row].key == ref.Key {
			found[i] = append([]byte{}, o.rows[ref.Key.Row].data...)
		}
	}
	return found, nil
}

// Delete implements store.Store.
func (s *Store) Delete(ctx context.Context, index string, id store.ObjectID) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.deleted) == deletesPerGeneration {
		s.deletedEarlier, s.deleted = s.deleted, map[objectName]struct{}{}
	}
	s.deleted[objectName{index, id}] = struct{}{}
	delete(s.objects, objectName{index, id})
	return nil
}

// Objects returns the ids of an index's objects, finished or not, in order. Tests find orphans with it.
func (s *Store) Objects(index string) []store.ObjectID {
	s.mu.RLock()
	defer s.mu.RUnlock()
	var ids []store.ObjectID
	for name := range s.objects {
		if name.index == index {
			ids = append(ids, name.id)
		}
	}
	slices.SortFunc(ids, compareIDs)
	return ids
}

type writer struct {
	ctx    context.Context
	store  *Store
	object *object
}

func (w *writer) Write(key store.Key, data []byte) error {
	if err := cmp.Or(w.ctx.Err(), store.CheckRow(uint32(len(w.object.rows)), key, data)); err != nil {
		return err
	}
	added := row{key, slices.Clone(data)}
	w.store.mu.Lock()
	defer w.store.mu.Unlock()
	w.object.rows = append(w.object.rows, added)
	return nil
}

func (w *writer) Finish() error { return w.ctx.Err() }

func (w *writer) Abort() {}
