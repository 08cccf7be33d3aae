package search

import (
	"slices"

	"github.com/lucandra/lucandra/query"
	"github.com/lucandra/lucandra/schema"
)

// maxPlans bounds what fuzzy words and default fields multiply a query's clauses to.
const maxPlans = 1 << 17

// compile returns nil for a query that says nothing, such as a stop word.
func (x *execution) compile(q query.Query) *plan {
	if x.plans.used > maxPlans {
		x.refuse("%w: it comes to more than %d clauses over all the fields that it searches; name fewer fields", query.ErrLimit, maxPlans)
	}
	if x.err != nil {
		return nil
	}
	switch q := q.(type) {
	case query.All:
		return x.newPlan(opAll, nil)
	case query.None:
		return x.newPlan(opNone, nil)
	case query.Bool:
		return x.compileBool(q)
	case query.DisMax:
		clauses := x.compileAll(q.Queries)
		if len(clauses) == 0 && len(q.Queries) == 0 {
			return x.newPlan(opNone, nil)
		}
		return x.best(clauses, q.Tie)
	case query.Boost:
		p := x.compile(q.Query)
		if p != nil {
			p.boost *= q.Factor
		}
		return p
	case query.Constant:
		return x.constantPlan(x.compile(q.Query))
	case query.IDs:
		ids, p := x.fields.byName[schema.IDField].searched[0], x.newPlan(opTerms, nil)
		p.values, p.selection = ids, &selection{exact: slices.Compact(slices.Sorted(slices.Values(q.Values)))}
		return p
	case query.Exists:
		return x.compileExists(q.Field)
	}
	name, _ := query.FieldOf(q)
	if name != "" {
		return x.compileIn(x.field(name), q, true)
	}
	return x.compileInDefaults(q)
}

func (x *execution) compileAll(queries []query.Query) []*plan {
	if len(queries) == 0 {
		return nil
	}
	plans := x.planLists.take(len(queries))[:0]
	for _, q := range queries {
		if p := x.compile(q); p != nil {
			plans = append(plans, p)
		}
	}
	return plans
}

func (x *execution) compileBool(q query.Bool) *plan {
	// An empty list of alternatives is not a stop word: as a filter it must let nothing through.
	if len(q.Must)+len(q.Should)+len(q.Filter)+len(q.MustNot) == 0 {
		return x.newPlan(opNone, nil)
	}
	p := x.newPlan(opBool, nil)
	p.must, p.should, p.filter, p.mustNot = x.compileAll(q.Must), x.compileAll(q.Should), x.compileAll(q.Filter), x.compileAll(q.MustNot)
	if len(p.filter) < len(q.Filter) {
		// A filter whose text has no words must not let everything through.
		return x.newPlan(opNone, nil)
	}
	p.minShould = q.MinShould.Of(len(p.should))
	if len(p.should) == 0 && len(q.Should) > 0 {
		p.minShould = 0
	}
	// A stop word cannot be demanded of the fields that happen to keep it.
	isWeak := func(clause *plan) bool { return clause.weak }
	isStrong := func(clause *plan) bool { return !clause.weak }
	p.weak = len(p.filter)+len(p.mustNot) == 0 && !slices.ContainsFunc(p.must, isStrong) && !slices.ContainsFunc(p.should, isStrong)
	if p.minShould == 0 && slices.ContainsFunc(p.must, isStrong) {
		for _, clause := range p.must {
			if clause.weak {
				p.should = append(p.should, clause)
			}
		}
		p.must = slices.DeleteFunc(p.must, isWeak)
	}
	return x.arrange(p)
}

// best combines the plans of one clause in several forms, so that only the best of them scores.
func (x *execution) best(clauses []*plan, tie float32) *plan {
	switch len(clauses) {
	case 0:
		return nil
	case 1:
		return clauses[0]
	}
	p := x.newPlan(opDisMax, nil)
	p.should, p.tie, p.minShould = clauses, tie, 1
	return p
}

func (x *execution) anyOf(clauses []*plan) *plan {
	if len(clauses) == 0 {
		return x.newPlan(opNone, nil)
	}
	p := x.newPlan(opBool, nil)
	p.should = clauses
	return x.arrange(p)
}

// defaultFields returns the fields of a clause that names none.
func (x *execution) defaultFields() []*field {
	if len(x.defaults) == 0 {
		return x.fields.text
	}
	var fields []*field
	for _, name := range x.defaults {
		if f := x.field(name); f != nil {
			fields = append(fields, f)
		}
	}
	return fields
}

func (x *execution) compileInDefaults(q query.Query) *plan {
	if len(x.defaults) == 1 {
		return x.compileIn(x.field(x.defaults[0]), q, false)
	}
	fields := x.defaultFields()
	clauses := x.planLists.take(len(fields))[:0]
	for _, f := range fields {
		if p := x.compileIn(f, q, false); p != nil {
			clauses = append(clauses, p)
		}
	}
	weak := len(clauses) < len(fields)
	if weak && len(clauses) == 0 {
		return nil
	}
	p := x.anyOf(clauses)
	p.weak = weak
	return p
}

// compileIn compiles a leaf query for one field, which is nil if it is unknown. A field that the
// query itself named may refuse it.
func (x *execution) compileIn(f *field, q query.Query, named bool) *plan {
	if f == nil {
		return x.newPlan(opNone, nil)
	}
	clauses := x.planLists.take(len(f.searched))[:0]
	fits := false
	// Numbers and dates come last, and a range that suits them is not also one of text.
	for i := len(f.searched) - 1; i >= 0 && x.err == nil; i-- {
		v := f.searched[i]
		if _, isRange := q.(query.Range); v.isText() && isRange && fits && len(clauses) > 0 && !clauses[0].values.isText() {
			break
		}
		var p *plan
		if v.isText() {
			p, fits = x.compileText(x.open(v), q), true
		} else if p = x.compileValue(v, q); p != nil {
			fits = true
		}
		if p != nil {
			clauses = append(clauses, p)
		}
	}
	if fits {
		return x.best(clauses, 0)
	}
	if named && f.declared == schema.Stored {
		x.refuse("field %q is stored but not searchable; reindex it with another type", f.name)
	} else if named && f.declared != schema.Inferred {
		x.refuse("%.100s does not suit field %q, whose type is %s", q, f.name, f.declared)
	}
	return x.newPlan(opNone, nil)
}

func (x *execution) compileExists(name string) *plan {
	var fields []*field
	if name == "" {
		fields = x.defaultFields()
	} else if nested := x.fields.nested(name); len(nested) > 0 {
		for _, inner := range append(nested, name) {
			fields = append(fields, x.fields.byName[inner])
		}
	} else {
		fields = append(fields, x.field(name))
	}
	var clauses []*plan
	for _, f := range fields {
		if f == nil {
			continue
		}
		for _, v := range f.searched {
			p := x.newPlan(opPresent, v)
			if !v.isWords() {
				p.op, p.values, p.selection = opTerms, x.open(v), &selection{}
			}
			clauses = append(clauses, p)
		}
	}
	return x.constantPlan(x.anyOf(clauses))
}
