package main

import (
	"encoding/json"
	"io"
	"slices"

	"github.com/lucandra/lucandra/search"
)

// The shape of "search --json". Scripts rely on these names.
type (
	jsonResult struct {
		Total         int                     `json:"total"`
		Next          string                  `json:"next,omitempty"`
		Facets        map[string][]jsonBucket `json:"facets"`
		Stats         map[string]jsonStats    `json:"stats,omitempty"`
		Hits          []jsonHit               `json:"hits"`
		Suggestion    string                  `json:"suggestion,omitempty"`
		UnknownFields []jsonUnknownField      `json:"unknown_fields,omitempty"`
		Cost          jsonCost                `json:"cost"`
	}
	jsonHit struct {
		ID          string              `json:"id"`
		Score       float32             `json:"score"`
		Sort        []any               `json:"sort,omitempty"`
		Doc         json.RawMessage     `json:"doc"`
		Highlights  map[string][]string `json:"highlights"`
		Explanation *search.Explanation `json:"explanation,omitempty"`
	}
	jsonBucket struct {
		Value any `json:"value"`
		Count int `json:"count"`
	}
	jsonStats struct {
		Count int      `json:"count"`
		Min   *float64 `json:"min"`
		Max   *float64 `json:"max"`
		Mean  *float64 `json:"mean"`
		Sum   float64  `json:"sum"`
	}
	jsonUnknownField struct {
		Name    string `json:"name"`
		Nearest string `json:"nearest,omitempty"`
	}
	jsonCost struct {
		Milliseconds float64 `json:"ms"`
		Rows         int     `json:"rows"`
		Bytes        int     `json:"bytes"`
		RoundTrips   int     `json:"round_trips"`
		CacheHits    int     `json:"cache_hits"`
	}
)

// writeJSON prints a value on one line, with its text as it is.
func writeJSON(out io.Writer, value any) error {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

func (a *app) printJSON(value any) error {
	out := a.dataOutput()
	if err := writeJSON(out, value); err != nil {
		return err
	}
	return out.Flush()
}

// resultJSON files each facet under its field, or under its whole spec if an earlier one has that field.
func resultJSON(request *search.Request, result *search.Result, facetSpecs []string) jsonResult {
	cost := result.Cost
	out := jsonResult{
		Total: result.Total, Next: result.Next, Suggestion: result.Suggestion,
		Facets: map[string][]jsonBucket{}, Stats: map[string]jsonStats{}, Hits: []jsonHit{},
		Cost: jsonCost{float64(cost.Time.Microseconds()) / 1000, cost.Rows, cost.Bytes, cost.RoundTrips, cost.CacheHits},
	}
	for i, facet := range request.Facets {
		if facet.Stats {
			out.Stats[facet.Field] = statsJSON(result.Facets[i].Stats)
			continue
		}
		name := facet.Field
		if slices.ContainsFunc(request.Facets[:i], func(f search.Facet) bool { return f.Field == name && !f.Stats }) {
			if name = facetSpecs[i]; name == facet.Field {
				name += ":10"
			}
		}
		buckets := []jsonBucket{}
		for _, bucket := range result.Facets[i].Buckets {
			buckets = append(buckets, jsonBucket{bucketValue(facet, bucket), bucket.Count})
		}
		out.Facets[name] = buckets
	}
	for _, hit := range result.Hits {
		out.Hits = append(out.Hits, hitJSON(hit))
	}
	for _, field := range result.UnknownFields {
		out.UnknownFields = append(out.UnknownFields, jsonUnknownField(field))
	}
	return out
}

func hitJSON(hit search.Hit) jsonHit {
	highlights := map[string][]string{}
	for field, snippets := range hit.Highlights {
		for _, snippet := range snippets {
			highlights[field] = append(highlights[field], snippet.HTML())
		}
	}
	return jsonHit{hit.ID, hit.Score, hit.SortValues, hit.Source, highlights, hit.Explanation}
}

func statsJSON(stats search.Stats) jsonStats {
	if stats.Count == 0 {
		return jsonStats{}
	}
	return jsonStats{stats.Count, &stats.Min, &stats.Max, new(stats.Sum / float64(stats.Count)), stats.Sum}
}
