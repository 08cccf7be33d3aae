package schema

import "fmt"

// codecMember marks an object that package codec wrote.
const codecMember = "$codec"

// maxMembers bounds the member cache. Names whose values are null or empty never become fields, so
// MaxFields does not.
const maxMembers = 4 * MaxFields

// member is a name within one place of the documents' structure. Members are linked in the order in
// which they last appeared, so for documents of one shape a look-up is one comparison.
type member struct {
	quoted string // as the source spells it
	path   string // the name of its field
	field  *field // nil until it has had a value
	hidden bool   // its value is validated but not indexed
	codec  bool

	declared Type

	first *member // the member last seen first in its object
	next  *member // the member last seen after it
}

type memberKey struct {
	parent *member
	quoted string
}

// name reads the member name at source[i] and returns the position after it. It takes the member from
// *predicted if it can, and otherwise corrects the prediction.
func (m *Mapper) name(parent *member, predicted **member, i int) (*member, int) {
	if p := *predicted; p != nil {
		if end := i + len(p.quoted); end <= len(m.source) && string(m.source[i:end]) == p.quoted {
			return p, end
		}
	}
	name, end := m.text(i)
	if end == failed {
		return nil, failed
	}
	found := m.members[memberKey{parent, string(m.source[i:end])}]
	if found == nil {
		if found = m.newMember(parent, m.source[i:end], name); found == nil {
			return nil, failed
		}
		if len(m.members) >= maxMembers {
			return found, end
		}
		if m.members == nil {
			m.members = map[memberKey]*member{}
		}
		m.members[memberKey{parent, found.quoted}] = found
	}
	*predicted = found
	return found, end
}

func (m *Mapper) newMember(parent *member, quoted, name []byte) *member {
	if len(parent.path)+min(len(parent.path), 1)+len(name) > MaxFieldName {
		m.err = fmt.Errorf("the field name that ends in %.80q is longer than %d bytes; %s",
			name, MaxFieldName, tooManyFieldsAdvice)
		return nil
	}
	added := &member{quoted: string(quoted), codec: string(name) == codecMember}
	switch {
	case parent != &m.root:
		added.path = parent.path + "." + string(name)
	case len(name) == len(quoted)-2:
		added.path = added.quoted[1 : len(quoted)-1]
	default:
		added.path = string(name)
	}
	if added.codec || added.path == "" || added.path == IDField || added.path == OriginField {
		added.hidden = true
		return added
	}
	declared, _ := m.schema.Field(added.path)
	if above, ok := m.schema.storedAbove(added.path); ok {
		declared = above
	}
	if declared.Type == Stored {
		added.hidden, added.field = true, m.fieldNamed(declared.Name)
	}
	added.declared = declared.Type
	return added
}

func (m *Mapper) forgetMembers() {
	clear(m.members)
	m.root.first = nil
}
