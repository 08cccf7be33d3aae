package cache

import (
	"sync"
	"testing"
)

func key(n int) Key { return Key{Slot: uint64(n)} }

func TestKeepsWhatIsUsedWithinItsBudget(t *testing.T) {
	const limit = 10 * (1000 + entryOverhead)
	c := New(limit)
	for n := range 100 {
		c.Put(key(n), n, 1000)
		if value, ok := c.Get(key(0)); !ok || value != 0 || c.Size() > limit {
			t.Fatalf("after %d entries the used one is %v, and the size %d", n+1, value, c.Size())
		}
	}
	if _, ok := c.Get(key(1)); ok {
		t.Error("an unused old entry was kept")
	}
}

func TestMinorEntriesPushOutFewOthers(t *testing.T) {
	c := New(100 * (1000 + entryOverhead))
	for n := range 90 {
		c.Put(key(n), n, 1000)
	}
	for n := range 1000 {
		c.PutMinor(key(100+n), n, 1000)
	}
	_, first := c.Get(key(0))
	if _, newest := c.Get(key(1099)); !first || !newest {
		t.Errorf("the first entry is kept: %v; the newest minor one: %v", first, newest)
	}
}

func TestAnEntryThatOutgrowsTheCacheIsDropped(t *testing.T) {
	c := New(5000)
	c.Put(key(1), "small", 10)
	c.Put(key(1), "large", 6000)
	if _, ok := c.Get(key(1)); ok || c.Size() != 0 {
		t.Errorf("found %v, size %d", ok, c.Size())
	}
}

func TestDroppingAnObjectMakesRoom(t *testing.T) {
	c := New(100 * (1000 + entryOverhead))
	for n := range 120 {
		c.Put(Key{Object: [16]byte{byte(n % 2)}, Slot: uint64(n)}, n, 1000)
	}
	if c.HasRoom(0, false) {
		t.Error("a cache that evicts has room")
	}
	c.Drop([16]byte{1})
	_, kept := c.Get(key(118))
	if _, dropped := c.Get(Key{Object: [16]byte{1}, Slot: 119}); dropped || !kept || c.Size() != 50*(1000+entryOverhead) || !c.HasRoom(1000, false) {
		t.Errorf("found the dropped object: %v; the other: %v; size %d", dropped, kept, c.Size())
	}
}

func TestConcurrentUse(t *testing.T) {
	c := New(20000)
	var users sync.WaitGroup
	for range 4 {
		users.Go(func() {
			for n := range 5000 {
				if value, ok := c.Get(key(n % 97)); !ok {
					c.Put(key(n%97), n%97, 300)
				} else if value != n%97 {
					t.Errorf("key %d has %v", n%97, value)
				}
			}
		})
	}
	if users.Wait(); c.Size() > 20000 {
		t.Errorf("size %d", c.Size())
	}
}
