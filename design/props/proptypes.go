package props

import (
	"regexp"
	"strings"
	"sync"

	"github.com/offprint-dev/offprint/design"
	"github.com/offprint-dev/offprint/design/props/tsc"
)

var validator = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)^(?:\w+\s*\.\s*)?(\w+)\s*(\(.*\))?(\s*\.isRequired)?$`)
})

// fromPropTypes describes a prop by its validator.
func fromPropTypes(q *tsc.Query, property tsc.Node) design.Prop {
	p := design.Prop{Name: key(property), Type: propType(property.Last()), Required: strings.HasSuffix(property.Last().Text(), ".isRequired")}
	comment(q, q.SymbolAt(property.Children()[0]), &p)
	if p.Required {
		p.Sample = sampleOfText(p.Name, p.Type)
	}
	return p
}

func propType(n tsc.Node) string {
	match := validator().FindStringSubmatch(n.Text())
	if match == nil {
		return "any"
	}
	var argument tsc.Node
	for call := range n.Find(tsc.Call) {
		argument = call.Last()
		break
	}
	var parts []string
	switch kind := match[1]; {
	case kind == "oneOf" && argument.Kind() == tsc.ArrayLiteral:
		for _, choice := range argument.Children() {
			parts = append(parts, normalDefault(choice.Text()))
		}
	case kind == "oneOfType" && argument.Kind() == tsc.ArrayLiteral:
		for _, choice := range argument.Children() {
			parts = append(parts, operand(propType(choice)))
		}
	case kind == "arrayOf":
		return "Array<" + propType(argument) + ">"
	case kind == "shape" || kind == "exact":
		for _, field := range assignments(argument) {
			mark := "?: "
			if strings.HasSuffix(field.Last().Text(), ".isRequired") {
				mark = ": "
			}
			parts = append(parts, field.Children()[0].Text()+mark+propType(field.Last())+";")
		}
		return "{ " + strings.Join(parts, " ") + " }"
	default:
		if plain, ok := map[string]string{
			"string": "string", "number": "number", "bool": "boolean", "func": "(...args: any[]) => any", "object": "object",
			"array": "any[]", "node": "ReactNode", "element": "ReactElement", "elementType": "ElementType",
		}[kind]; ok {
			return plain
		}
	}
	if len(parts) == 0 {
		return "any"
	}
	return strings.Join(parts, " | ")
}
