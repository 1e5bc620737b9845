package twin

import (
	"slices"
	"strings"
	"unicode"

	"github.com/offprint-dev/offprint/design/props"
)

// family is a compound component: a root, and parts that render only inside it.
type family struct {
	root  *props.Export
	parts map[string]*props.Export
}

// staples are the parts that a preview of a family shows unasked, in their usual order.
func staples() []string {
	return strings.Fields(`Menu Trigger Target Control Summary List Portal Overlay Positioner Popup Content Dropdown Viewport Header Title
		Description Tab Step Pane Item ItemText Link Panel Details Body Row Cell Tbody Tr Td Text Track Range Thumb Fallback SubTrigger SubContent`)
}

// isPartName reports whether a word marks a part even with no dot before it, as in DialogTitle but not TextInput.
func isPartName(word string) bool {
	return word != "Text" && word != "Link" && word != "Menu" && slices.Contains(staples(), word) || slices.Contains(strings.Fields(`Root Close Cancel Action Actions
		Footer Head Caption Arrow Anchor Indicator Label Separator Value Image Group Sub CheckboxItem RadioGroup RadioItem Shortcut`), word)
}

// homes lists the parts that a part goes into, the likeliest first. With none of them, it goes into the root.
func (f family) homes(part string) string {
	const surface = "Viewport Popup Content Dropdown"
	// In an accordion every item has a trigger and a panel of its own; in a menu the items are in the panel.
	folds := f.parts["Item"] != nil && (strings.Contains(f.root.Name, "Accordion") || strings.Contains(f.root.Name, "NavigationMenu"))
	switch part {
	case "Trigger", "Control", "Chevron", "Link":
		if folds || part == "Link" {
			return "Item"
		}
		return "List Menu"
	case "Content", "Panel", "Popup", "Dropdown":
		if folds {
			return "Item"
		}
		return "Positioner Portal Menu"
	case "Overlay", "Backdrop", "Positioner":
		return "Portal"
	case "Target", "Portal":
		return "Menu"
	case "Menu", "Anchor", "List", "Summary", "Details":
		return ""
	case "Viewport":
		return "Content"
	case "Item", "Tab", "Option":
		if folds {
			return "List"
		}
		return "List Options " + surface
	case "Title", "CloseButton":
		return "Header " + surface
	case "Label", "Value":
		if f.parts["Content"] == nil && f.parts["Dropdown"] == nil {
			return "Item Section"
		} else if part == "Value" {
			return "Trigger"
		}
		return "Group " + surface
	case "Row", "Tr":
		return "Body Tbody"
	case "Range":
		return "Track"
	case "Td", "Th":
		return "Tr"
	case "RadioItem":
		return "RadioGroup " + surface
	}
	switch {
	case strings.HasSuffix(part, "Cell"):
		return "Row"
	case strings.HasPrefix(part, "Item"):
		return "Item"
	case strings.HasPrefix(part, "Sub") && part != "Sub":
		return "Sub " + surface
	}
	return surface
}

// parent is the part that holds a part, or "" for the root.
func (f family) parent(part string) string {
	for home := range strings.FieldsSeq(f.homes(part)) {
		if home != part && f.parts[home] != nil {
			return home
		}
	}
	return ""
}

// chain lists a part and those that hold it.
func (f family) chain(part string) (chain []string) {
	for ; part != "" && !slices.Contains(chain, part); part = f.parent(part) {
		chain = append(chain, part)
	}
	return chain
}

// gathers reports whether a part holds several roots, as ButtonGroup does, and not the reverse.
func (f family) gathers(part string) bool {
	return part == "Group" && f.parent(part) == "" && !isNamed(f.root.Name, "bar", "Menu", "List")
}

// canHold is false for a root that is one form control: its parts stand beside it.
func (f family) canHold(part string) bool {
	return f.gathers(part) || !isNamed(f.root.Name, "Input", "Checkbox", "Radio", "Switch", "Textarea")
}

// relate finds the family of an export, and which part it is: "" for the root.
func (s *Set) relate(e *props.Export) (family, string) {
	for at := len(e.Name) - 1; at > 0; at-- {
		if !unicode.IsUpper(rune(e.Name[at])) {
			continue
		}
		stem, part := strings.TrimSuffix(e.Name[:at], "."), e.Name[at:]
		// DialogTitle belongs where Dialog.Title does, and MenuSubItem where Menu.Sub.Item does.
		if f := s.family(stem); f.root != nil && (f.parts[part] != nil || f.root == e) && s.bestStem(e.Name, stem) {
			if f.root == e {
				return f, ""
			}
			if !f.canHold(part) {
				break
			}
			f.parts[part] = e
			return f, part
		}
	}
	if f := s.family(e.Name + "s"); f.root != nil && f.parts["Item"] == e {
		return f, "Item"
	}
	if f := s.family(e.Name); f.root == e && f.canHold("") {
		return f, ""
	}
	return family{root: e}, ""
}

// bestStem passes over a stem that is itself a part, so that SelectItemText goes into Select and not only into SelectItem.
func (s *Set) bestStem(name, stem string) bool {
	for at := 1; at < len(stem); at++ {
		if f := s.family(stem[:at]); unicode.IsUpper(rune(stem[at])) && f.root != nil && f.parts[name[at:]] != nil {
			return false
		}
	}
	return true
}

func (s *Set) family(stem string) family {
	f := family{parts: map[string]*props.Export{}}
	for _, name := range []string{stem, stem + "Root", stem + ".Root"} {
		if e := s.find(name); e != nil {
			f.root = e
		}
	}
	first, _ := s.search(stem)
	for i := first; i < len(s.exports) && strings.HasPrefix(s.exports[i].Name, stem); i++ {
		e := &s.exports[i]
		part, dotted := strings.CutPrefix(e.Name[len(stem):], ".")
		// Dotted names sort first, so they win.
		if part != "" && part != "Root" && f.parts[part] == nil && !strings.Contains(part, ".") && (dotted || isPartName(part)) {
			f.parts[part] = e
		}
	}
	// Tabs holds a Tab, and a Stepper a Step.
	if singular, ok := strings.CutSuffix(strings.Replace(stem, "Stepper", "Steps", 1), "s"); ok && len(f.parts) == 0 && s.find(singular) != nil {
		f.parts["Item"] = s.find(singular)
	}
	return f
}
