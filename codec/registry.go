// Package codec stores any Go value in a document field or a blob column and gives the same type back.
//
// Ordinary struct fields are written as JSON and stay searchable. A value whose type is registered is
// written by its codec, together with the names of the type and the codec, so stored bytes never depend
// on the order of registration.
package codec

import (
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

// Errors that callers can test for with errors.Is.
var (
	ErrUnknownType  = errors.New("unknown type")
	ErrUnknownCodec = errors.New("unknown codec")
	ErrUnregistered = errors.New("unregistered type")
)

// Codec turns values into bytes and back. Both methods are given a pointer to the value.
type Codec interface {
	Marshal(pointer any) ([]byte, error)
	Unmarshal(data []byte, pointer any) error
}

// Registry says which codec stores which type. The zero value is ready to use and safe for concurrent
// use. A nil *Registry encodes and decodes with the defaults.
type Registry struct {
	changing sync.Mutex
	current  atomic.Pointer[settings]
}

// New returns an empty registry.
func New() *Registry { return new(Registry) }

// settings is one state of a Registry. Only its cache changes once it is published.
type settings struct {
	explicit, interfaces []registration
	types                map[string]reflect.Type
	names                map[reflect.Type]string
	codecs               map[string]Codec
	registeredOnly       bool
	skipMissing          bool
	logger               *slog.Logger
	plans                *sync.Map // reflect.Type to plan
}

type registration struct {
	of    reflect.Type
	codec string // "" for the default
}

var defaults = settings{plans: new(sync.Map)}

func (r *Registry) settings() *settings {
	if r != nil {
		if s := r.current.Load(); s != nil {
			return s
		}
	}
	return &defaults
}

// change publishes an edited copy of the settings, or nothing if the edit fails.
func (r *Registry) change(edit func(*settings) error) error {
	r.changing.Lock()
	defer r.changing.Unlock()
	old := r.settings()
	s := *old
	s.explicit, s.interfaces = slices.Clone(old.explicit), slices.Clone(old.interfaces)
	s.types, s.names, s.codecs = map[string]reflect.Type{}, map[reflect.Type]string{}, map[string]Codec{}
	maps.Copy(s.types, old.types)
	maps.Copy(s.names, old.names)
	maps.Copy(s.codecs, old.codecs)
	s.plans = new(sync.Map)
	if err := edit(&s); err != nil {
		return err
	}
	r.current.Store(&s)
	return nil
}

func (r *Registry) set(edit func(*settings)) {
	_ = r.change(func(s *settings) error { edit(s); return nil })
}

// AcceptAll reports whether types that are not registered may be stored. It is true by default.
func (r *Registry) AcceptAll() bool { return !r.settings().registeredOnly }

// SetAcceptAll sets AcceptAll.
func (r *Registry) SetAcceptAll(accept bool) { r.set(func(s *settings) { s.registeredOnly = !accept }) }

// SkipMissing reports whether a registration that names an unknown type or codec is logged and passed
// over. It is false by default, which makes such a registration an error.
func (r *Registry) SkipMissing() bool { return r.settings().skipMissing }

// SetSkipMissing sets SkipMissing.
func (r *Registry) SetSkipMissing(skip bool) { r.set(func(s *settings) { s.skipMissing = skip }) }

// SetLogger sets where skipped registrations are reported. The default is slog.Default.
func (r *Registry) SetLogger(logger *slog.Logger) { r.set(func(s *settings) { s.logger = logger }) }

// AddCodec makes a codec known by a name, which is stored with every value that it writes.
func (r *Registry) AddCodec(name string, c Codec) error {
	return r.change(func(s *settings) error {
		if err := checkName(name); err != nil {
			return err
		}
		if c == nil {
			return fmt.Errorf("codec %s is nil", name)
		}
		if _, err := s.codec(name); err == nil {
			return fmt.Errorf("there is already a codec named %s", name)
		}
		s.codecs[name] = c
		return nil
	})
}

// AddType makes T known without registering it, so that it can be named in a list of registrations and
// decoded into an interface. T is always known by its import path and name. If names are given, it is
// stored under the first and read under all of them, which lets stored values survive a renaming.
func AddType[T any](r *Registry, names ...string) error {
	return r.change(func(s *settings) error { return s.addType(baseType(reflect.TypeFor[T]()), names) })
}

// Register makes T known and has it, and pointers to it, stored by a codec; "" means the default.
// If T is an interface, the registration applies to every type that implements it and is tried after all
// explicit registrations and earlier interfaces. Registering a type again changes its codec.
func Register[T any](r *Registry, codec string) error {
	return r.change(func(s *settings) error {
		t := baseType(reflect.TypeFor[T]())
		if err := s.addType(t, nil); err != nil {
			return err
		}
		return s.register(t, codec)
	})
}

func (s *settings) addType(t reflect.Type, names []string) error {
	for _, name := range names {
		if err := checkName(name); err != nil {
			return err
		}
	}
	if len(names) > 0 {
		s.names[t] = names[0]
	}
	for _, name := range append(slices.Clone(names), fullName(t)) {
		if other, taken := s.types[name]; taken && other != t {
			return fmt.Errorf("the name %s already belongs to another type, %s", name, other)
		}
		s.types[name] = t
	}
	return nil
}

func (s *settings) register(t reflect.Type, codec string) error {
	if codec != "" {
		if _, err := s.codec(codec); err != nil {
			return s.missing(fmt.Errorf("registering %s: %w", s.name(t), err))
		}
	}
	list := &s.explicit
	if t.Kind() == reflect.Interface {
		list = &s.interfaces
	}
	if i := slices.IndexFunc(*list, func(r registration) bool { return r.of == t }); i >= 0 {
		(*list)[i].codec = codec
	} else {
		*list = append(*list, registration{t, codec})
	}
	return nil
}

// missing applies SkipMissing to the error for an unknown name.
func (s *settings) missing(err error) error {
	if !s.skipMissing {
		return err
	}
	logger := s.logger
	if logger == nil {
		logger = slog.Default()
	}
	logger.Warn("skipping a codec registration", "reason", err)
	return nil
}

// registered finds the registration that applies to a concrete type that is not a pointer.
func (s *settings) registered(t reflect.Type) (codec string, ok bool) {
	for _, r := range s.explicit {
		if r.of == t {
			return r.codec, true
		}
	}
	for _, r := range s.interfaces {
		if reflect.PointerTo(t).Implements(r.of) {
			return r.codec, true
		}
	}
	return "", false
}

func checkName(name string) error {
	if name == "" || strings.ContainsAny(name, ":,*[]{}() \t\r\n\x00") {
		return fmt.Errorf("%q cannot name a type or codec: use letters, digits, dots, dashes and slashes", name)
	}
	return nil
}
