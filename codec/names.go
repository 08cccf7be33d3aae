package codec

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"sync"
	"time"
)

// baseType removes pointers.
func baseType(t reflect.Type) reflect.Type {
	for t.Kind() == reflect.Pointer && t.Name() == "" {
		t = t.Elem()
	}
	return t
}

// fullName spells a type as Go does, but with import paths in place of package names.
func fullName(t reflect.Type) string { return (&settings{}).name(t) }

// name is what is stored for a type.
func (s *settings) name(t reflect.Type) string {
	if name, ok := s.names[t]; ok {
		return name
	}
	if t.Name() != "" && t.PkgPath() != "" {
		return t.PkgPath() + "." + t.Name()
	}
	switch t.Kind() {
	case reflect.Pointer:
		return "*" + s.name(t.Elem())
	case reflect.Slice:
		return "[]" + s.name(t.Elem())
	case reflect.Array:
		return "[" + strconv.Itoa(t.Len()) + "]" + s.name(t.Elem())
	case reflect.Map:
		return "map[" + s.name(t.Key()) + "]" + s.name(t.Elem())
	}
	return t.String()
}

// predeclared are the types that every registry knows.
var predeclared = sync.OnceValue(func() map[string]reflect.Type {
	types := map[string]reflect.Type{"interface {}": reflect.TypeFor[any]()}
	for _, sample := range []any{
		false, "", 0, int8(0), int16(0), int32(0), int64(0), uint(0), uint8(0), uint16(0), uint32(0), uint64(0),
		float32(0), float64(0), time.Time{}, time.Duration(0),
	} {
		types[fullName(reflect.TypeOf(sample))] = reflect.TypeOf(sample)
	}
	return types
})

// maxTypeDepth bounds the types that a stored name can make the runtime build.
const maxTypeDepth = 8

// lookup finds a known type, or a pointer, slice or map made of known types.
func (s *settings) lookup(name string) (reflect.Type, error) {
	if t := s.resolve(name, maxTypeDepth); t != nil {
		return t, nil
	}
	return nil, fmt.Errorf("%w %.200q: make it known with codec.Register or codec.AddType", ErrUnknownType, name)
}

func (s *settings) resolve(name string, depth int) reflect.Type {
	if t, ok := s.types[name]; ok {
		return t
	}
	if t, ok := predeclared()[name]; ok || depth == 0 {
		return t
	}
	for prefix, build := range map[string]func(reflect.Type) reflect.Type{"*": reflect.PointerTo, "[]": reflect.SliceOf} {
		if rest, ok := strings.CutPrefix(name, prefix); ok {
			if elem := s.resolve(rest, depth-1); elem != nil {
				return build(elem)
			}
		}
	}
	if rest, ok := strings.CutPrefix(name, "map["); ok {
		parts := splitOutsideBrackets(rest, ']')
		if len(parts) == 2 {
			key, elem := s.resolve(parts[0], depth-1), s.resolve(parts[1], depth-1)
			if key != nil && elem != nil && key.Comparable() {
				return reflect.MapOf(key, elem)
			}
		}
	}
	return nil
}

// splitOutsideBrackets leaves the punctuation inside a name such as Pair[int,string] alone.
func splitOutsideBrackets(text string, separator byte) []string {
	var parts []string
	depth, start := 0, 0
	for i := range len(text) {
		switch c := text[i]; {
		case c == separator && depth == 0:
			parts, start = append(parts, text[start:i]), i+1
		case c == '[' || c == '{':
			depth++
		case c == ']' || c == '}':
			depth--
		}
	}
	return append(parts, text[start:])
}
