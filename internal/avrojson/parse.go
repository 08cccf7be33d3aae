package avrojson

import (
	"encoding/json"

	"github.com/hamba/avro/v2"
)

// Java's names have $ and any letters. The library has only this switch for them.
func init() { avro.SkipNameValidation = true }

// ParseSchema parses the schema that data was written with. It ignores defaults: decoding needs none,
// and Java's writers give many that the library would refuse, such as null for a string.
func ParseSchema(text []byte) (avro.Schema, error) {
	var tree any
	if err := json.Unmarshal(text, &tree); err != nil {
		return nil, err
	}
	dropDefaults(tree)
	lean, err := json.Marshal(tree)
	if err != nil {
		return nil, err
	}
	// Versions share type names, so each needs a cache of its own.
	return avro.ParseBytesWithCache(lean, "", &avro.SchemaCache{})
}

func dropDefaults(node any) {
	switch node := node.(type) {
	case []any:
		for _, inner := range node {
			dropDefaults(inner)
		}
	case map[string]any:
		delete(node, "default")
		for _, inner := range node {
			dropDefaults(inner)
		}
	}
}
