package pulsar

import (
	"encoding/json"

	"github.com/hamba/avro/v2"
)

// Brokers take Java's names, which have $ and any letters. The library has only this switch for them.
func init() { avro.SkipNameValidation = true }

// parseWriterSchema takes what a broker takes. Brokers do not check defaults, and producers register many
// that the library would refuse, such as null for a string. Decoding by the writer's schema needs none.
func parseWriterSchema(text string) (avro.Schema, error) {
	var tree any
	if err := json.Unmarshal([]byte(text), &tree); err != nil {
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
