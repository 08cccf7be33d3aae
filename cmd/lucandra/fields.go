package main

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lucandra/lucandra/schema"
)

// fieldFlags declare the types of fields.
type fieldFlags struct {
	specs []string
	file  string
	// types is the result of parse.
	types map[string]schema.Type
}

func (f *fieldFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.specs, "field", nil,
		"declare a field as `NAME=TYPE` (repeatable); the types are text, keyword,\nnumber, date, bool, url, standard, stored, and languages such as english")
	cmd.Flags().StringVar(&f.file, "fields-from", "", "declare the types in a `FILE` that \"lucandra stats --json\" wrote")
	complete(cmd, "field", completeFieldTypes)
}

// parse reads the flags. A --field overrides the file.
func (f *fieldFlags) parse() error {
	f.types = map[string]schema.Type{}
	if f.file != "" {
		if err := f.readFile(); err != nil {
			return fmt.Errorf("--fields-from: %w", err)
		}
	}
	given := map[string]schema.Type{}
	for _, spec := range f.specs {
		at := strings.LastIndexByte(spec, '=')
		if at <= 0 || at == len(spec)-1 {
			return usagef("--field %s: write NAME=TYPE, such as price=number", spec)
		}
		name, fieldType := spec[:at], schema.Type(spec[at+1:])
		if earlier, ok := given[name]; ok && earlier != fieldType {
			return usagef("--field gives %q two types, %s and %s; keep one", name, earlier, fieldType)
		}
		given[name], f.types[name] = fieldType, fieldType
		if fieldType == "inferred" {
			f.types[name] = schema.Inferred
		}
	}
	if _, err := schemaOf(f.types); err != nil {
		return usageError(err)
	}
	return nil
}

func (f *fieldFlags) readFile() error {
	data, err := os.ReadFile(f.file)
	if err != nil {
		return err
	}
	var stats struct{ Fields []jsonField }
	if err := json.Unmarshal(data, &stats); err != nil || stats.Fields == nil {
		return fmt.Errorf(`%s is not the output of "lucandra stats --json"; make it with that command`, f.file)
	}
	for _, field := range stats.Fields {
		if field.Declared {
			f.types[field.Name] = schema.Type(field.Type)
		}
	}
	return nil
}

func schemaOf(types map[string]schema.Type) (*schema.Schema, error) {
	var fields []schema.Field
	for name, fieldType := range types {
		fields = append(fields, schema.Field{Name: name, Type: fieldType})
	}
	return schema.New(fields, nil)
}
