package main

import (
	"bytes"
	_ "embed"
	"os"
	"path/filepath"
	"strconv"
	"text/template"
)

//go:embed system.tmpl
var systemTemplates string

// storiesEach is how many stories the template gives a component.
const storiesEach = 4

// component is one of a generated design system's.
type component struct {
	Name, Tag, Body string
	// Uses names the components that it imports.
	Uses     []string
	Stateful bool
	// Rounder keeps components of one kind from looking alike.
	Rounder int
	// Edit is text that it shows before its body.
	Edit string
}

// kinds are the first components. The rest repeat them under numbered names.
func kinds() []component {
	return []component{
		{Name: "Button", Tag: "button", Body: `{text}{amount > 0 && <span className={css.detail}>{amount}</span>}`},
		{Name: "Badge", Tag: "span", Body: `{text} {amount}`},
		{Name: "Avatar", Tag: "div", Body: `<svg aria-hidden width={32} height={32}><circle r={15} cx={16} cy={16} fill="currentColor" /></svg>{text}`},
		{Name: "Field", Tag: "label", Body: `{text}<input defaultValue={amount} disabled={disabled} className={css.detail} />`},
		{Name: "Progress", Tag: "div", Body: `{text}<progress value={amount} max={10} />`},
		{Name: "Card", Tag: "section", Uses: []string{"Button", "Badge"}, Body: `<h3>{text}</h3><Badge tone={tone} text="Beta" />` +
			`<p className={css.detail}>What your team has used this quarter.</p><Button tone={tone} text="View" />`},
		{Name: "Alert", Tag: "div", Uses: []string{"Button"}, Body: `<strong>{text}</strong>` +
			`<p className={css.detail}>The draft could not be stored.</p><Button size="small" text="Again" />`},
		{Name: "Tabs", Tag: "nav", Stateful: true, Body: `{["First", "Second", "Third"].map((tab, n) => ` +
			`<span key={tab} onClick={() => choose(n)} className={clsx(n === chosen && css.detail)}>{text} {tab}</span>)}`},
		{Name: "Table", Tag: "div", Uses: []string{"Badge"}, Body: `<table><caption>{text}</caption><tbody>{[...Array(amount + 3).keys()].map((n) => ` +
			`<tr key={n}><td>Line {n}</td><td><Badge amount={n} text="up" /></td></tr>)}</tbody></table>`},
		{Name: "List", Tag: "ul", Uses: []string{"Avatar"}, Body: `{[...Array(amount + 2).keys()].map((n) => ` +
			`<li key={n}><Avatar tone={tone} text={text + " " + n} /></li>)}`},
	}
}

// system is a generated design system in React and TypeScript, with CSS modules.
type system struct {
	dir        string
	components []component
	templates  *template.Template
}

func makeSystem(dir string, size int) (*system, error) {
	templates, err := template.New("").Delims("<%", "%>").Parse(systemTemplates)
	if err != nil {
		return nil, err
	}
	s, all := &system{dir: dir, templates: templates}, kinds()
	for i := range size {
		c := all[i%len(all)]
		if c.Rounder = i % 7; i >= len(all) {
			c.Name += strconv.Itoa(i/len(all) + 1)
		}
		s.components = append(s.components, c)
		for _, ending := range []string{".tsx", ".module.css", ".stories.tsx"} {
			if err := s.writeComponent(c, ending); err != nil {
				return nil, err
			}
		}
	}
	for _, path := range []string{
		"tsconfig.json", "vite.config.ts", ".storybook/main.ts", ".storybook/preview.tsx",
		"src/env.d.ts", "src/tokens.css", "src/theme.tsx", "src/index.ts",
	} {
		if err := s.write(path, path, s.components); err != nil {
			return nil, err
		}
	}
	return s, os.WriteFile(filepath.Join(dir, "package.json"), peerManifest, 0o600)
}

// editLeaf changes how the last component looks, which no other imports. Empty text puts it back.
func (s *system) editLeaf(text string) error {
	leaf := s.components[len(s.components)-1]
	leaf.Edit = text
	return s.writeComponent(leaf, ".tsx")
}

func (s *system) writeComponent(c component, ending string) error {
	return s.write("src/components/"+c.Name+"/"+c.Name+ending, ending, c)
}

func (s *system) write(path, templateName string, data any) error {
	var text bytes.Buffer
	if err := s.templates.ExecuteTemplate(&text, templateName, data); err != nil {
		return err
	}
	path = filepath.Join(s.dir, path)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, text.Bytes(), 0o600)
}
