package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lucandra/lucandra/query"
)

// takesText annotates the commands whose arguments are users' text, which may start with a minus.
var takesText = map[string]string{takesTextKey: "true"}

const takesTextKey = "takes-text"

// shieldMinusWords moves the arguments of a takesText command behind "--", so that the query -milk
// is not read as flags. It returns the command that args name, or the root.
func shieldMinusWords(root *cobra.Command, args []string) (*cobra.Command, []string, error) {
	cmd, rest, err := root.Find(args)
	if err != nil || cmd.Annotations[takesTextKey] == "" {
		return root, args, nil
	}
	var flags, words []string
	for len(rest) > 0 {
		arg := rest[0]
		rest = rest[1:]
		switch {
		case arg == "--":
			words, rest = append(words, rest...), nil
		case arg == "-h":
			flags = append(flags, arg)
		case strings.HasPrefix(arg, "--"):
			flags = append(flags, arg)
			if flag := cmd.Flag(arg[2:]); flag != nil && flag.NoOptDefVal == "" {
				if len(rest) == 0 {
					return cmd, nil, fmt.Errorf("%s needs a value", arg)
				}
				flags, rest = append(flags, rest[0]), rest[1:]
			}
		default:
			if name, _, _ := strings.Cut(arg, "="); strings.HasPrefix(name, "-") && cmd.Flag(name[1:]) != nil {
				return cmd, nil, fmt.Errorf("write -%s for the flag, or put -- before text that starts with a minus", name)
			}
			words = append(words, arg)
		}
	}
	return cmd, slices.Concat([]string{cmd.Name()}, flags, []string{"--"}, words), nil
}

// needArguments refuses an empty argument list with a message that says what is missing.
func needArguments(message string) cobra.PositionalArgs {
	return func(_ *cobra.Command, args []string) error {
		if len(args) == 0 {
			return errors.New(message)
		}
		return nil
	}
}

// noArguments refuses arguments, which on these commands are most likely an index's name.
func noArguments(cmd *cobra.Command, args []string) error {
	if len(args) > 0 {
		return fmt.Errorf("%s takes no arguments, but got %q; an index is named with --index", cmd.Name(), args[0])
	}
	return nil
}

// queryFlags say how the text of a query is read.
type queryFlags struct {
	plain         bool
	defaultFields []string
}

func (f *queryFlags) register(a *app, cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.plain, "plain", false, "read the query as a search box does: what is not valid syntax is text")
	a.defaultFieldFlag(cmd, &f.defaultFields)
}

func (a *app) defaultFieldFlag(cmd *cobra.Command, fields *[]string) {
	cmd.Flags().StringArrayVar(fields, "default-field", nil, "search bare words in this `FIELD` and not in all text fields (repeatable)")
	complete(cmd, "default-field", a.completeFieldNames)
}

// parse reads a query. known says which names --plain may take for fields.
func (f *queryFlags) parse(text string, known func(field string) bool) (query.Query, error) {
	if f.plain {
		return query.PlainWith(text, known), nil
	}
	return query.Parse(text)
}
