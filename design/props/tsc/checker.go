package tsc

import (
	"encoding/json"
	"strconv"
	"strings"
)

// Flags says what kind of type a Type is.
type Flags int

// The flags in use.
const (
	Any            Flags = 1 << 0
	Unknown        Flags = 1 << 1
	Undefined      Flags = 1 << 2
	Null           Flags = 1 << 3
	String         Flags = 1 << 5
	Number         Flags = 1 << 6
	Boolean        Flags = 1 << 8
	StringLiteral  Flags = 1 << 10
	NumberLiteral  Flags = 1 << 11
	BooleanLiteral Flags = 1 << 13
	Never          Flags = 1 << 18
	TypeParameter  Flags = 1 << 19
	Object         Flags = 1 << 20
	Template       Flags = 1 << 22
	Union          Flags = 1 << 27
	Intersection   Flags = 1 << 28
)

// Type is a type of the checker. The zero Type is none.
type Type struct {
	ID          int
	Flags       Flags
	Value       any // of a literal
	IsTupleType bool
	AliasSymbol *struct{}
}

// Is reports whether the type has any of the flags.
func (t Type) Is(flags Flags) bool { return t.Flags&flags != 0 }

// Symbol is something with a name.
type Symbol struct {
	Reference    json.RawMessage
	Name         string
	Flags        int
	Declarations []Handle
}

// Optional reports whether a property may be left out.
func (s Symbol) Optional() bool { return s.Flags&(1<<24) != 0 }

// Declaration is the symbol's first, or "".
func (s Symbol) Declaration() Handle {
	if len(s.Declarations) == 0 {
		return ""
	}
	return s.Declarations[0]
}

// Signature is one way of calling something.
type Signature struct {
	ID             int
	Declaration    Handle
	TypeParameters []int
	Parameters     []struct{}
}

// Handle names a node: its index, its kind, its file's identity and its file, joined by dots.
type Handle string

// Index is the node's place in its file.
func (h Handle) Index() int {
	digits, _, _ := strings.Cut(string(h), ".")
	index, _ := strconv.Atoi(digits)
	return index
}

// File is the node's file, in lower case where the file system ignores case.
func (h Handle) File() string {
	file := string(h)
	for range 3 {
		_, file, _ = strings.Cut(file, ".")
	}
	return file
}

// Tag is a JSDoc tag.
type Tag struct{ Name, Text string }

// TypeAt returns the type of an expression or declaration.
func (q *Query) TypeAt(n Node) Type {
	return ask[Type](q, "getTypeAtLocation", text("location", n.location()))
}

// SymbolAt returns what a name in the source stands for, through any imports and re-exports.
func (q *Query) SymbolAt(n Node) Symbol {
	if n.Parent().Kind() == ShorthandProperty {
		return q.Target(ask[Symbol](q, "getShorthandAssignmentValueSymbol", text("location", n.Parent().location())))
	}
	return q.Target(ask[Symbol](q, "getSymbolAtLocation", text("location", n.location())))
}

// Target follows imports and re-exports.
func (q *Query) Target(s Symbol) Symbol {
	const alias = 1 << 21
	if s.Flags&alias == 0 {
		return s
	}
	return ask[Symbol](q, "getAliasedSymbol", symbol(s))
}

// TypeOf returns a symbol's type.
func (q *Query) TypeOf(s Symbol) Type {
	return ask[Type](q, "getTypeOfSymbol", symbol(s))
}

// Comment returns a symbol's JSDoc.
func (q *Query) Comment(s Symbol) (string, []Tag) {
	if s.Reference == nil {
		return "", nil
	}
	return ask[string](q, "getDocumentationComment", symbol(s)), ask[[]Tag](q, "getJsDocTags", symbol(s))
}

// Properties lists the properties of a type, or the values that a module exports.
func (q *Query) Properties(t Type) []Symbol {
	return ask[[]Symbol](q, "getPropertiesOfType", number("type", t.ID))
}

// Property returns the type of a property, if there is one.
func (q *Query) Property(t Type, name string) Type {
	return ask[Type](q, "getTypeOfPropertyOfType", number("type", t.ID)+text("name", name))
}

// Members lists the parts of a union. Any other type is its own only member.
func (q *Query) Members(t Type) []Type {
	if !t.Is(Union) {
		return []Type{t}
	}
	return ask[[]Type](q, "getTypesOfType", number("objectId", t.ID))
}

// Alias returns the alias by which a type was named, if any.
func (q *Query) Alias(t Type) Symbol {
	if t.AliasSymbol == nil {
		return Symbol{}
	}
	return ask[Symbol](q, "getAliasSymbolOfType", number("objectId", t.ID))
}

// Defined is a type less null and undefined.
func (q *Query) Defined(t Type) Type {
	return ask[Type](q, "getNonNullableType", number("objectId", t.ID))
}

// Constraint returns what a type parameter extends, if anything.
func (q *Query) Constraint(t Type) Type {
	return ask[Type](q, "getBaseConstraintOfType", number("type", t.ID))
}

// Elements returns the element types of an array or tuple, and nil for any other type.
func (q *Query) Elements(t Type) []Type {
	if !t.IsTupleType && !ask[bool](q, "isArrayType", number("type", t.ID)) {
		return nil
	}
	return ask[[]Type](q, "getTypeArguments", number("type", t.ID))
}

// Text writes a type as source.
func (q *Query) Text(t Type) string {
	const noTruncation, keepAliases = 1, 1 << 14
	return ask[string](q, "typeToString", number("type", t.ID)+number("flags", noTruncation|keepAliases))
}

// Calls lists a type's call signatures.
func (q *Query) Calls(t Type) []Signature {
	return ask[[]Signature](q, "getSignaturesOfType", number("type", t.ID)+number("kind", 0))
}

// Constructors lists a type's construct signatures.
func (q *Query) Constructors(t Type) []Signature {
	return ask[[]Signature](q, "getSignaturesOfType", number("type", t.ID)+number("kind", 1))
}

// Resolved returns the signature that a call expression uses, with its type parameters filled in.
func (q *Query) Resolved(call Node) Signature {
	return ask[Signature](q, "getResolvedSignature", text("location", call.location()))
}

// FirstParameter returns the type of a signature's first parameter, if it has one.
func (q *Query) FirstParameter(s Signature) Type {
	if len(s.Parameters) == 0 {
		return Type{}
	}
	return ask[Type](q, "getParameterType", number("signature", s.ID)+number("index", 0))
}

// Result returns a signature's return type.
func (q *Query) Result(s Signature) Type {
	return ask[Type](q, "getReturnTypeOfSignature", number("objectId", s.ID))
}
