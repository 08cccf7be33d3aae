package codec

import (
	"fmt"
	"reflect"
	"strings"
)

// Registrations prints the explicit registrations as typeA,codecA:typeB:typeC,codecC.
func (r *Registry) Registrations() string { s := r.settings(); return s.print(s.explicit) }

// InterfaceRegistrations prints the interface registrations, in the order in which they are tried.
func (r *Registry) InterfaceRegistrations() string { s := r.settings(); return s.print(s.interfaces) }

// SetRegistrations replaces the explicit registrations with a list in the form that Registrations
// prints. Its types and codecs must be known. On an error nothing changes.
func (r *Registry) SetRegistrations(list string) error {
	return r.change(func(s *settings) error { s.explicit = nil; return s.parse(list, false) })
}

// SetInterfaceRegistrations is SetRegistrations for the list of interfaces.
func (r *Registry) SetInterfaceRegistrations(list string) error {
	return r.change(func(s *settings) error { s.interfaces = nil; return s.parse(list, true) })
}

func (s *settings) print(list []registration) string {
	entries := make([]string, len(list))
	for i, r := range list {
		entries[i] = s.name(r.of)
		if r.codec != "" {
			entries[i] += "," + r.codec
		}
	}
	return strings.Join(entries, ":")
}

func (s *settings) parse(list string, interfaces bool) error {
	if strings.TrimSpace(list) == "" {
		return nil
	}
	for i, entry := range splitOutsideBrackets(list, ':') {
		if err := s.parseEntry(entry, interfaces); err != nil {
			return fmt.Errorf("registration %d (%q): %w", i+1, entry, err)
		}
	}
	return nil
}

func (s *settings) parseEntry(entry string, interfaces bool) error {
	parts := splitOutsideBrackets(entry, ',')
	name, codec := strings.TrimSpace(parts[0]), ""
	if len(parts) > 1 {
		codec = strings.TrimSpace(parts[1])
	}
	if name == "" || len(parts) > 2 || len(parts) == 2 && codec == "" {
		return fmt.Errorf("want TYPE or TYPE,CODEC, with %q between registrations", ":")
	}
	t, err := s.lookup(name)
	if err != nil {
		return s.missing(err)
	}
	t = baseType(t)
	switch isInterface := t.Kind() == reflect.Interface; {
	case isInterface && !interfaces:
		return fmt.Errorf("%s is an interface: list it with SetInterfaceRegistrations", name)
	case !isInterface && interfaces:
		return fmt.Errorf("%s is not an interface: list it with SetRegistrations", name)
	}
	return s.register(t, codec)
}
