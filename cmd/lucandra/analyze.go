package main

import (
	"context"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/lucandra/lucandra"
	"github.com/lucandra/lucandra/analysis"
	"github.com/lucandra/lucandra/schema"
)

type jsonToken struct {
	Term     string `json:"term"`
	Position uint32 `json:"position"`
	Start    uint32 `json:"start"`
	End      uint32 `json:"end"`
}

func (a *app) analyzeCommand() *cobra.Command {
	var typeName, field string
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "analyze TEXT",
		Short: "Show the terms that a text is indexed as",
		Long:  "Show each token of a text: its term, its position, and its start and end in bytes.",
		Example: `  lucandra analyze 'Zürich’s B-52s'
  lucandra analyze --type english 'The running shoes'
  lucandra analyze --field title 'as this index would'`,
		Annotations:       takesText,
		Args:              needArguments("analyze needs a text"),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			text := strings.Join(args, " ")
			if field != "" {
				return a.withIndex(func(ctx context.Context, ix *lucandra.Index, _ []string) error {
					analyzer, err := fieldAnalyzer(ctx, ix, field)
					if err != nil {
						return err
					}
					return a.printTokens(analyzer, text, asJSON)
				})(cmd, args)
			}
			analyzer, ok := analysis.ByName(typeName)
			if !ok {
				return usagef("--type %s: the types with tokens are %s", typeName, strings.Join(analysis.Names(), ", "))
			}
			return a.printTokens(analyzer, text, asJSON)
		},
	}
	cmd.Flags().StringVar(&typeName, "type", "text", "analyse as a field of this `TYPE`")
	cmd.Flags().StringVar(&field, "field", "", "analyse as this `FIELD` of the index")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print a JSON list")
	cmd.MarkFlagsMutuallyExclusive("type", "field")
	complete(cmd, "type", oneOf(analysis.Names()...))
	complete(cmd, "field", a.completeFieldNames)
	return cmd
}

func fieldAnalyzer(ctx context.Context, ix *lucandra.Index, name string) (analysis.Analyzer, error) {
	snapshot, err := ix.Snapshot(ctx)
	if err != nil {
		return nil, err
	}
	field, ok := snapshot.Schema().Field(name)
	switch {
	case !ok:
		return nil, fmt.Errorf(`index %q has no field %q; "lucandra stats" lists the fields`, ix.Name(), name)
	case field.Kinds.Has(schema.KindURLWords):
		return snapshot.Schema().Analyzer(field, schema.KindURLWords)
	case field.Kinds.Has(schema.KindWords):
		return snapshot.Schema().Analyzer(field, schema.KindWords)
	case field.Kinds.Has(schema.KindWhole):
		return analysis.Keyword(), nil
	}
	return nil, fmt.Errorf("field %q holds no text, so it has no tokens; choose a text field or use --type", name)
}

func (a *app) printTokens(analyzer analysis.Analyzer, text string, asJSON bool) error {
	if !utf8.ValidString(text) {
		return usagef("the text is not valid UTF-8; check the terminal's encoding")
	}
	var tokens analysis.Tokens
	analyzer.Analyze(&tokens, []byte(text))
	list := []jsonToken{}
	rows := [][]string{{"POSITION", "BYTES", "TERM"}}
	for i, token := range tokens.List {
		term := string(tokens.Term(i))
		list = append(list, jsonToken{term, token.Position, token.Start, token.End})
		rows = append(rows, []string{fmt.Sprint(token.Position), fmt.Sprintf("%d-%d", token.Start, token.End), term})
	}
	if asJSON {
		return a.printJSON(list)
	}
	return a.printTable(rows)
}
