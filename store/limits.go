package store

import (
	"errors"
	"fmt"
	"unicode/utf8"
)

// ErrLimit marks a name, row or manifest that no store would keep.
var ErrLimit = errors.New("beyond a store's limits")

// CheckIndexName refuses a name that is empty, too long or not UTF-8. Any other text is a name.
func CheckIndexName(index string) error {
	if index == "" || len(index) > MaxIndexName {
		return fmt.Errorf("%w: an index name must have 1 to %d bytes, not %d", ErrLimit, MaxIndexName, len(index))
	}
	if !utf8.ValidString(index) {
		return fmt.Errorf("%w: the index name %q is not UTF-8", ErrLimit, index)
	}
	return nil
}

// CheckManifest refuses the arguments of a Swap that are beyond the limits.
func CheckManifest(index string, data []byte) error {
	if len(data) > MaxManifestSize {
		return fmt.Errorf("%w: a manifest of %d bytes (at most %d)", ErrLimit, len(data), MaxManifestSize)
	}
	return CheckIndexName(index)
}

// CheckRow refuses a row that is beyond the limits, or that is not the object's next.
func CheckRow(next uint32, key Key, data []byte) error {
	switch {
	case key.Row != next:
		return fmt.Errorf("row %d was written where row %d is due", key.Row, next)
	case len(data) > MaxRowSize:
		return fmt.Errorf("%w: a row of %d bytes (at most %d)", ErrLimit, len(data), MaxRowSize)
	case len(key.Field) > MaxKeyPart || len(key.Term) > MaxKeyPart:
		return fmt.Errorf("%w: a row's field or term of more than %d bytes", ErrLimit, MaxKeyPart)
	}
	return nil
}
