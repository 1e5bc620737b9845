package tsc

import (
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"iter"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// Kind is a kind of syntax.
type Kind uint32

// The kinds in use.
const (
	Identifier           Kind = 79
	Parameter            Kind = 170
	PropertyDeclaration  Kind = 173
	ObjectBindingPattern Kind = 207
	ArrayLiteral         Kind = 210
	ObjectLiteral        Kind = 211
	PropertyAccess       Kind = 212
	Call                 Kind = 214
	TaggedTemplate       Kind = 216
	Parenthesized        Kind = 218
	FunctionExpression   Kind = 219
	ArrowFunction        Kind = 220
	BinaryExpression     Kind = 227
	ClassExpression      Kind = 232
	As                   Kind = 235
	Satisfies            Kind = 239
	VariableDeclaration  Kind = 261
	FunctionDeclaration  Kind = 263
	ClassDeclaration     Kind = 264
	ModuleDeclaration    Kind = 268
	ModuleBlock          Kind = 269
	ExportAssignment     Kind = 278
	PropertyAssignment   Kind = 303
	ShorthandProperty    Kind = 304

	jsDoc Kind = 315
	list  Kind = 1<<32 - 1
)

// Offsets in an encoded file: of the header's fields, and of a node's.
const (
	headerStringOffsets, headerStrings, headerExtended, headerStructured, headerNodes, headerID = 24, 28, 32, 36, 40, 44

	nodeKind, nodeStart, nodeEnd, nodeNext, nodeParent, nodeData, nodeFlags, nodeSize = 0, 4, 8, 12, 16, 20, 24, 28

	extendedText, extendedImports = 0, 32
)

// tree is a file's syntax as the compiler encodes it: a header, tables, and every node in source order.
type tree struct {
	data []byte
	text string
	// offsets turns positions, which count UTF-16 units, into bytes. It is nil where they are the same.
	offsets []int32
}

func (t *tree) UnmarshalText(encoded []byte) (err error) {
	if t.data, err = base64.StdEncoding.AppendDecode(nil, encoded); err != nil {
		return err
	}
	bounds := t.at(headerStringOffsets) + 4*t.extended(extendedText)
	t.text = string(t.data[t.at(headerStrings):][t.at(bounds):t.at(bounds+4)])
	if utf8.RuneCountInString(t.text) < len(t.text) {
		for offset, r := range t.text + " " {
			for range utf16.RuneLen(r) {
				t.offsets = append(t.offsets, int32(offset))
			}
		}
	}
	return nil
}

func (t *tree) at(offset int) int { return int(int32(binary.LittleEndian.Uint32(t.data[offset:]))) }

// extended reads one of the fields that only the root has.
func (t *tree) extended(field int) int {
	return t.at(t.at(headerExtended) + t.node(1).field(nodeData)&0xffffff + field)
}

func (t *tree) node(index int) Node {
	if t == nil || index <= 0 || t.at(headerNodes)+index*nodeSize >= len(t.data) {
		return Node{}
	}
	return Node{t, index}
}

// Node is a piece of syntax. The zero Node is none, and has no text or relatives.
type Node struct {
	tree  *tree
	index int
}

// Exists reports whether n is a node.
func (n Node) Exists() bool { return n.tree != nil }

func (n Node) field(offset int) int {
	if !n.Exists() {
		return 0
	}
	return n.tree.at(n.tree.at(headerNodes) + n.index*nodeSize + offset)
}

func (n Node) location() string {
	if !n.Exists() {
		return ""
	}
	return fmt.Sprintf("%d.#%d", n.index, binary.LittleEndian.Uint64(n.tree.data[headerID:]))
}

// Kind is the node's.
func (n Node) Kind() Kind { return Kind(n.field(nodeKind)) }

// Root is the node's file.
func (n Node) Root() Node { return n.tree.node(1) }

// Parent is the node that holds this one.
func (n Node) Parent() Node {
	parent := n.tree.node(n.field(nodeParent))
	if parent.Kind() == list {
		return parent.Parent()
	}
	return parent
}

// Children lists the nodes that this one holds, less comments.
func (n Node) Children() []Node { return slices.Collect(n.children) }

func (n Node) children(yield func(Node) bool) {
	first := n.tree.node(n.index + 1)
	if first.field(nodeParent) != n.index {
		return
	}
	for child := first; child.Exists(); child = n.tree.node(child.field(nodeNext)) {
		if child.Kind() == list {
			for member := range child.children {
				if !yield(member) {
					return
				}
			}
		} else if child.Kind() != jsDoc && !yield(child) {
			return
		}
	}
}

// Child returns the first child of a kind.
func (n Node) Child(kind Kind) Node {
	for child := range n.children {
		if child.Kind() == kind {
			return child
		}
	}
	return Node{}
}

// Last returns the last child.
func (n Node) Last() Node {
	if children := n.Children(); len(children) > 0 {
		return children[len(children)-1]
	}
	return Node{}
}

// Find yields the nodes of a kind at or under n, in source order.
func (n Node) Find(kind Kind) iter.Seq[Node] {
	return func(yield func(Node) bool) {
		for at := n; at.Exists() && (at == n || at.field(nodeParent) >= n.index); at = n.tree.node(at.index + 1) {
			if at.Kind() == kind && !yield(at) {
				return
			}
		}
	}
}

// Text is the node's source, less the comments before it.
func (n Node) Text() string {
	start, end := n.field(nodeStart), n.field(nodeEnd)
	if start < 0 || start >= end {
		return ""
	}
	if offsets := n.tree.offsets; offsets != nil {
		start, end = int(offsets[min(start, len(offsets)-1)]), int(offsets[min(end, len(offsets)-1)])
	}
	text := n.tree.text[min(start, len(n.tree.text)):min(end, len(n.tree.text))]
	for {
		switch text = strings.TrimSpace(text); {
		case strings.HasPrefix(text, "//"):
			_, text, _ = strings.Cut(text, "\n")
		case strings.HasPrefix(text, "/*"):
			_, text, _ = strings.Cut(text[2:], "*/")
		default:
			return text
		}
	}
}

// Initializer returns the default of an element of a destructuring pattern.
func (n Node) Initializer() Node {
	const hasInitializer = 1 << 3
	if n.field(nodeData)&hasInitializer == 0 {
		return Node{}
	}
	return n.Last()
}

// Imports lists the module specifiers in the node's file.
func (n Node) Imports() []Node {
	if !n.Exists() || n.tree.extended(extendedImports) < 0 {
		return nil
	}
	// They are a MessagePack array of unsigned integers.
	packed := n.tree.data[n.tree.at(headerStructured)+n.tree.extended(extendedImports):]
	next := func(inline byte) int {
		value, size := 0, map[byte]int{0xcc: 1, 0xcd: 2, 0xce: 4, 0xdc: 2, 0xdd: 4}[packed[0]]
		if size == 0 {
			value = int(packed[0] & inline)
		}
		for _, b := range packed[1 : 1+size] {
			value = value<<8 | int(b)
		}
		packed = packed[1+size:]
		return value
	}
	var imports []Node
	for range next(0x0f) {
		if specifier := n.tree.node(next(0x7f)); specifier.Exists() {
			imports = append(imports, specifier)
		}
	}
	return imports
}
