package discover_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/design"
	"github.com/offprint-dev/offprint/design/config"
	"github.com/offprint-dev/offprint/design/discover"
	"github.com/offprint-dev/offprint/design/props"
	"github.com/offprint-dev/offprint/internal/designtest"
)

// exporting answers for the type checker: each of these components takes children, and can be opened.
func exporting(names ...string) func(context.Context, *design.System) ([]props.Export, error) {
	return func(_ context.Context, sys *design.System) (exports []props.Export, _ error) {
		for _, name := range names {
			doc := design.Doc{Props: []design.Prop{{Name: "children", Type: "ReactNode"}}}
			if strings.HasSuffix(name, ".Root") {
				doc.Props = append(doc.Props, design.Prop{Name: "open", Type: "boolean"}, design.Prop{Name: "size", Required: true, Sample: "24"})
			}
			exports = append(exports, props.Export{Name: name, Module: sys.Entries[0], Doc: doc})
		}
		return exports, nil
	}
}

func read(t *testing.T, dir, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(dir, name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestInstalledPackage(t *testing.T) {
	dir := t.TempDir()
	designtest.Write(t, dir, files{
		"node_modules/@acme/core/package.json": `{"name": "@acme/core", "exports": {".": {"import": "./esm.mjs", "require": "./c.cjs"}, "./styles.css": "./out/all.css"}}`,
		"node_modules/@acme/core/esm.mjs":      "export {}", "node_modules/@acme/core/out/all.css": "",
	})
	o := discover.Options{Dir: dir, Package: "@acme/core", Exports: exporting(
		"AcmeProvider", "Button", "ButtonGroup", "Dialog.Content", "Dialog.Root", "Dialog.Title", "Table", "TableBody", "TableCell", "TableRow", "default")}
	sys, _ := find(t, o)
	same(t, [][]string{sys.Entries, sys.Styles}, [][]string{{"node_modules/@acme/core/esm.mjs"}, {"node_modules/@acme/core/out/all.css"}})
	same(t, sys.Provider, &design.Provider{Import: "@acme/core", Export: "AcmeProvider"})
	same(t, sys.Components[5].Previews[0].ID, "dialog-title--default")
	for _, file := range sys.Files {
		same(t, file, design.StoryFile{Path: file.Path, Generated: true})
	}
	for name, want := range map[string]string{
		"Dialog.Title": "<Dialog.Rootopensize={24}><Dialog.Content><Dialog.Title>DialogTitle<",
		"TableCell":    "<Table><TableBody><TableRow><TableCell>",
		"ButtonGroup":  "<ButtonGroup><Button>Button<",
		"Core":         `import{defaultasCore}from"@acme/core"`,
	} {
		if got := read(t, dir, config.Twins+"/"+name+".tsx"); !strings.Contains(strings.Join(strings.Fields(got), ""), want) {
			t.Errorf("%s:\n%s", name, got)
		}
	}
	same(t, read(t, dir, config.Cache+"/.gitignore"), "*\n")

	proposed, err := discover.Propose(t.Context(), o)
	same(t, err, nil)
	same(t, proposed, &config.Config{Package: "@acme/core", Styles: []string{"@acme/core/styles.css"}, Provider: sys.Provider})

	o.Config = &config.Config{Styles: []string{}}
	if sys, _ = find(t, o); sys.Provider != nil || len(sys.Styles) > 0 {
		t.Errorf("guessed against the config: %v, %v", sys.Provider, sys.Styles)
	}
	refused(t, discover.Options{Dir: dir, Package: "absent"}, artifact.CodeNotFound, "nor installed")
	refused(t, discover.Options{Dir: dir}, artifact.CodeNotFound, "neither stories nor")
}

func TestAnEditedTwinIsKeptAndPromoted(t *testing.T) {
	dir := designtest.Repo(t, files{"src/index.ts": "export {}"})
	o := discover.Options{Dir: dir, Exports: exporting("Badge", "Card")}
	find(t, o)
	twin, own := config.Twins+"/Badge.tsx", config.Previews+"/Badge.tsx"
	edited := read(t, dir, twin) + "export const Mine = {};\n"
	designtest.Write(t, dir, files{twin: edited})

	o.Exports = exporting("Badge")
	sys, warnings := find(t, o)
	if len(warnings) != 1 || !strings.Contains(warnings[0].Message, "preview promote Badge") || read(t, dir, twin) != edited {
		t.Errorf("got %+v", warnings)
	}
	same(t, outline(sys), "Badge:badge--default,badge--mine")
	if _, err := discover.Promote(dir, "Card"); !artifact.Is(err, artifact.CodeNotFound) {
		t.Errorf("the twin of a removed component is still there: %v", err)
	}

	path, err := discover.Promote(dir, "badge")
	same(t, []any{path, err}, []any{own, nil})
	promoted := read(t, dir, own)
	if !strings.Contains(promoted, `"../../src/index.ts"`) || !strings.Contains(promoted, "Mine") || strings.Contains(promoted, "Generated") {
		t.Errorf("got %s", promoted)
	}
	designtest.Write(t, dir, files{config.Previews + "/Page.tsx": story("Examples/Page")})
	sys, warnings = find(t, o)
	same(t, outline(sys), "Badge:badge--default,badge--mine Page:examples-page--one")
	same(t, []any{sys.Files[0], len(warnings)}, []any{design.StoryFile{Path: own}, 0})
	if _, err := discover.Promote(dir, "Badge"); err == nil || read(t, dir, own) != promoted {
		t.Errorf("a second promotion: %v", err)
	}
}

func TestADefaultExportKeepsItsDeclaredName(t *testing.T) {
	for source, want := range map[string]string{
		`export default function Main() { return <i /> }`: "Main:main--default",
		`const Main = () => <i />; export default Main`:   "Main:main--default",
		`export default function () { return <i /> }`:     "Fixture:fixture--default",
	} {
		sys, _ := find(t, discover.Options{Dir: designtest.Repo(t, files{"src/index.tsx": source})})
		same(t, outline(sys), want)
	}
}
