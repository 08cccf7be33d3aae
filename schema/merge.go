package schema

import (
	"errors"
	"fmt"
	"maps"
	"slices"
)

var (
	// ErrConflict means that two schemas disagree about a field.
	ErrConflict = errors.New("conflicting field types")
	// ErrTooManyFields means that an index would have more than MaxFields fields.
	ErrTooManyFields = fmt.Errorf("an index can have at most %d fields", MaxFields)
)

const tooManyFieldsAdvice = `declare the object whose member names vary as "stored"`

// Merge returns a schema with the fields and kinds of both, which is s itself if other adds nothing.
// It fails with ErrConflict if a field is declared differently in the two, or is declared in one and
// holds inferred values in the other that the declared type would have indexed differently.
func (s *Schema) Merge(other *Schema) (*Schema, error) {
	var changed []Field
	for _, theirs := range other.Fields() {
		ours, known := s.Field(theirs.Name)
		merged, ok := mergeField(ours, theirs)
		if !ok {
			return nil, fmt.Errorf("%w: field %q is %s and cannot also be %s",
				ErrConflict, ours.Name, ours.describe(), theirs.describe())
		}
		if !known || merged != ours {
			changed = append(changed, merged)
		}
	}
	if changed == nil {
		return s, nil
	}
	updates := &Schema{fields: changed}
	kept := slices.DeleteFunc(slices.Clone(s.Fields()), func(f Field) bool {
		_, updated := updates.Field(f.Name)
		return updated
	})
	merged := Restore(append(kept, changed...), mergeAnalyzers(s.analyzers(), other.custom))
	if len(merged.fields) > MaxFields {
		return nil, fmt.Errorf("%w, and this makes %d; %s", ErrTooManyFields, len(merged.fields), tooManyFieldsAdvice)
	}
	if err := merged.checkStored(); err != nil {
		return nil, err
	}
	return merged, nil
}

func mergeField(ours, theirs Field) (merged Field, ok bool) {
	switch {
	case ours.Type == theirs.Type:
		theirs.Kinds |= ours.Kinds
		return theirs, true
	case ours.Type == Inferred:
		return theirs, theirs.Type.covers(ours.Kinds)
	case theirs.Type == Inferred:
		return ours, ours.Type.covers(theirs.Kinds)
	}
	return Field{}, false
}

// covers reports whether inferred values of these kinds already have the terms that t would give them.
func (t Type) covers(inferred Kinds) bool {
	switch t {
	case Text:
		return !inferred.Has(KindNumber) && !inferred.Has(KindBool)
	case Number, Bool:
		return inferred&^t.Kinds() == 0
	}
	return inferred == 0
}

func (f Field) describe() string {
	if f.Type == Inferred {
		return "inferred as " + f.Kinds.String()
	}
	return "declared as " + string(f.Type)
}

func mergeAnalyzers(ours, theirs Analyzers) Analyzers {
	if len(theirs) == 0 {
		return ours
	}
	merged := maps.Clone(theirs)
	maps.Copy(merged, ours)
	return merged
}

// checkStored refuses a searchable field inside a stored one, which would never get another value.
func (s *Schema) checkStored() error {
	for _, f := range s.fields {
		if above, ok := s.storedAbove(f.Name); ok && f.Kinds != 0 {
			return fmt.Errorf("%w: field %q is %s, but %q is stored, which hides everything in it",
				ErrConflict, f.Name, f.describe(), above.Name)
		}
	}
	return nil
}
