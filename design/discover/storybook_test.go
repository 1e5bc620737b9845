package discover_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/design"
	"github.com/offprint-dev/offprint/design/config"
	"github.com/offprint-dev/offprint/design/discover"
	"github.com/offprint-dev/offprint/internal/designtest"
)

type files = map[string]string

const plainMain = `export default { stories: ["../src/**/*.mdx", "../src/**/*.stories.@(js|tsx)"] };`

func story(title string) string {
	return fmt.Sprintf("export default { title: %q };\nexport const One = {};\n", title)
}

func find(t *testing.T, o discover.Options) (*design.System, []artifact.Warning) {
	t.Helper()
	sys, warnings, err := discover.Find(t.Context(), o)
	if err != nil {
		t.Fatal(err)
	}
	return sys, warnings
}

func refused(t *testing.T, o discover.Options, code artifact.Code, want string) {
	t.Helper()
	if _, _, err := discover.Find(t.Context(), o); !artifact.Is(err, code) || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %s: %s", err, code, want)
	}
}

func same(t *testing.T, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

// outline spells each component as Name:id,id.
func outline(sys *design.System) string {
	var all []string
	for _, c := range sys.Components {
		var ids []string
		for _, p := range c.Previews {
			ids = append(ids, p.ID)
		}
		all = append(all, c.Name+":"+strings.Join(ids, ","))
	}
	return strings.Join(all, " ")
}

func TestConfigurationRunsWithoutStorybookAndIsCached(t *testing.T) {
	t.Setenv("DEPLOY_TOKEN", "secret-one")
	dir := designtest.Repo(t, files{
		".storybook/main.ts": "\ufeff" + `
			import { defineMain } from "@storybook/react-vite/node";
			import { createRequire } from "node:module";
			import { dirname, join } from "path";
			import { readdirSync } from "fs";
			import dotenv from "dotenv";
			const require = createRequire(import.meta.url);
			dotenv.config();
			export default defineMain({
				framework: dirname(require.resolve("@storybook/react-vite/package.json")),
				addons: [import.meta.resolve("@storybook/addon-docs")],
				stories: async () => readdirSync(join(__dirname, "../kits")).map((kit) => ({ directory: "../kits/" + kit, titlePrefix: kit })),
				staticDirs: [{ from: "../img", to: "/assets" }, "../img:more"],
				env: (env) => ({ ...env, FLAVOUR: "mint" }),
				previewHead: (head) => head + "<style></style>",
				async viteFinal(config) {
					const { mergeConfig } = await import("vite");
					return mergeConfig(config, { resolve: { alias: [{ find: /^~(.*)/, replacement: "$1" }] }, define: { "process.env": process.env } });
				},
				webpackFinal(config) {
					config.module.rules.find((rule) => rule.test.test("a.svg")).exclude = /svg/;
					config.resolve.alias.icons$ = "/src/icons";
					return config;
				},
			});`,
		"vite.config.ts": `
			import { defineConfig } from "vite";
			import react from "@vitejs/plugin-react";
			import { missing } from "not-installed";
			import { version } from "./version.json";
			export default defineConfig(() => ({
				plugins: [react(), ...missing()],
				resolve: { alias: { "@": new URL("./src", import.meta.url).pathname } },
				define: { VERSION: JSON.stringify(version) },
				css: { preprocessorOptions: { scss: { loadPaths: ["src"], additionalData: "$a: 1;" } } },
			}));`,
		"version.json": `{"version": "1"}`, ".env": "STORYBOOK_KEY=secret-two", "img/a.png": "", "public/b.png": "",
		".storybook/preview.tsx": "", ".storybook/preview-head.html": "\ufeff<i>%FLAVOUR%</i>\r\n",
		"src/index.ts": `export * from "./Button"`, "src/Button.tsx": "export const Button = 1",
		"kits/a/Button.stories.tsx": `import { Button } from "@/Button"; export default { component: Button }; export const One = {};`,
	})
	o := discover.Options{Dir: dir}
	sys, warnings := find(t, o)
	same(t, len(warnings), 0)
	same(t, outline(sys), "Button:a-button--one")
	same(t, sys.Components[0].Module, "src/Button.tsx")
	same(t, [][]string{sys.Entries, sys.Setup, sys.SassPaths}, [][]string{{"src/index.ts"}, {".storybook/preview.tsx"}, {"src"}})
	same(t, sys.SassPrelude, "$a: 1;")
	same(t, sys.Head, "<i>mint</i>\n<style></style>")
	same(t, sys.Static, []design.StaticDir{{From: "img", To: "/assets"}, {From: "img", To: "/more"}, {From: "public", To: "/"}})
	same(t, sys.Aliases, []design.Alias{
		{Find: "^~(.*)", Regexp: true, Replacement: "$1"}, {Find: "@", Replacement: "./src"}, {Find: "^icons$", Regexp: true, Replacement: "./src/icons"},
	})
	same(t, sys.Define["VERSION"]+sys.Define["import.meta.env.FLAVOUR"], `"1""mint"`)
	if text, _ := json.Marshal(sys); strings.Contains(string(text), "secret-") {
		t.Errorf("a secret got in: %s", text)
	}

	t.Run("no Node when warm", func(t *testing.T) {
		t.Setenv("PATH", "")
		again, _ := find(t, o)
		same(t, again, sys)
	})
	designtest.Write(t, dir, files{"kits/b/Button.stories.tsx": story("Button")})
	sys, _ = find(t, o)
	same(t, outline(sys), "AButton:a-button--one BButton:b-button--one")
	designtest.Write(t, dir, files{"version.json": `{"version": "2"}`})
	sys, _ = find(t, o)
	same(t, sys.Define["VERSION"], `"2"`)
}

func TestBrokenFilesFailAlone(t *testing.T) {
	dir := designtest.Repo(t, files{
		".storybook/main.js": "module.exports = " + strings.TrimPrefix(plainMain, "export default"),
		"vite.config.js":     "\nthrow new Error('no luck')",
		"src/a.stories.tsx":  story("UI/Date picker"), "src/b.stories.js": story("UI/Date picker"),
		"src/c.stories.tsx": story("UI/Card") + "export const = 1;", "src/intro.mdx": "# Hello",
	})
	sys, warnings := find(t, discover.Options{Dir: dir})
	same(t, outline(sys), "DatePicker:ui-date-picker--one,ui-date-picker--b-stories-js Card:ui-card--c-stories-tsx")
	if f := sys.Files; f[0].Problem != nil || !strings.Contains(f[1].Problem.Message, "src/a.stories.tsx") || f[2].Problem.Line != 3 {
		t.Errorf("got %+v", f)
	}
	if len(warnings) != 1 || warnings[0].File != "vite.config.js" || warnings[0].Line != 2 {
		t.Errorf("got %+v", warnings)
	}

	designtest.Write(t, dir, files{"src/c.stories.tsx": story("UI/Card"), config.Path: `{"exclude": ["src/b.*", "UI/Date*"]}`})
	sys, _ = find(t, discover.Options{Dir: dir})
	same(t, outline(sys), "Card:ui-card--one")
	same(t, sys.Files, []design.StoryFile{{Path: "src/c.stories.tsx"}})

	for _, main := range []string{"\n\nexport default {{", "\n\nnothing.here();"} {
		designtest.Write(t, dir, files{".storybook/main.js": main})
		refused(t, discover.Options{Dir: dir}, artifact.CodeInvalid, ".storybook/main.js:3: ")
	}
}

func TestMonorepos(t *testing.T) {
	for name, list := range map[string]files{
		"npm":  {"package.json": `{"workspaces": ["apps/*", "packages/**"]}`},
		"yarn": {"package.json": `{"workspaces": {"packages": ["apps/docs", "apps/other", "packages/*"]}}`},
		"pnpm": {"pnpm-workspace.yaml": "packages:\n  - 'apps/*'\n  - packages/*\n  - '!apps/old'\n", "apps/old/package.json": "{}", "apps/old/.storybook/main.js": ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := designtest.Repo(t, list)
			designtest.Write(t, dir, files{
				"apps/docs/package.json":        `{"name": "docs"}`,
				"apps/docs/.storybook/main.mjs": `export default { stories: ["../../../packages/*/src"  + "/*.stories.tsx"] }`,
				"packages/ui/package.json":      `{"name": "@acme/ui", "exports": {".": {"import": "./dist/esm/kit.mjs"}}}`,
				"packages/ui/src/kit.ts":        "export {}", "packages/ui/src/a.stories.tsx": story("A"),
			})
			for _, at := range []string{".", "apps/docs"} {
				sys, _ := find(t, discover.Options{Dir: filepath.Join(dir, at)})
				same(t, []string{sys.Workspace, sys.Dir, sys.Name, outline(sys)}, []string{dir, "apps/docs", "@acme/ui", "A:a--one"})
				same(t, sys.Entries, []string{"packages/ui/src/kit.ts"})
				same(t, sys.Aliases, []design.Alias{{Find: "^@acme/ui$", Regexp: true, Replacement: "./packages/ui/src/kit.ts"}})
			}
			designtest.Write(t, dir, files{"apps/other/package.json": "{}", "apps/other/.storybook/main.js": plainMain})
			refused(t, discover.Options{Dir: dir}, artifact.CodeInvalid, "apps/docs/.storybook, apps/other/.storybook")
			sys, _ := find(t, discover.Options{Dir: dir, Config: &config.Config{Storybook: "apps/docs/.storybook"}})
			same(t, outline(sys), "A:a--one")
		})
	}
}

func TestNothingOutsideTheWorkspaceGetsIn(t *testing.T) {
	outside := designtest.Repo(t, files{"a.css": "", "b.stories.tsx": story("Outside")})
	dir := designtest.Repo(t, files{
		".storybook/main.js": fmt.Sprintf(`export default { stories: ["../src", %[1]q], staticDirs: [%[1]q, "../link"],
			viteFinal: () => ({ resolve: { alias: { out: %[1]q } } }) }`, outside),
		"src/a.stories.tsx": story("A"),
	})
	for link, to := range map[string]string{"link": outside, "src/b.stories.tsx": filepath.Join(outside, "b.stories.tsx")} {
		if err := os.Symlink(to, filepath.Join(dir, link)); err != nil {
			t.Fatal(err)
		}
	}
	sys, warnings := find(t, discover.Options{Dir: dir})
	same(t, outline(sys), "A:a--one B:b--b-stories-tsx")
	same(t, []int{len(sys.Static), len(sys.Aliases), len(warnings)}, []int{0, 0, 4})
	for _, c := range []config.Config{
		{Styles: []string{"../a.css"}}, {Entries: []string{"link/a.css"}}, {Storybook: outside},
		{Aliases: map[string]string{"x": "../x"}}, {Provider: &design.Provider{Import: "../p", Export: "P"}},
	} {
		refused(t, discover.Options{Dir: dir, Config: &c}, artifact.CodeUnsafePath, "outside the workspace")
	}
}

func TestOverride(t *testing.T) {
	script := func(change string) files {
		return files{".design-sync/overrides/discover.mjs": `import fs from "node:fs";
			const system = JSON.parse(fs.readFileSync(0, "utf8"));` + change + `; console.log(JSON.stringify(system));`}
	}
	dir := designtest.Repo(t, files{"src/a.stories.tsx": story("A"), config.Path: `{"overrides": ["discover"]}`})
	designtest.Write(t, dir, script(`system.components[0].name += "Renamed"; system.workspace = "/"`))
	sys, _ := find(t, discover.Options{Dir: dir})
	same(t, []string{outline(sys), sys.Workspace}, []string{"ARenamed:a--one", dir})
	refused(t, discover.Options{Dir: dir, Config: &config.Config{}}, artifact.CodeInvalid, "not declared")
	for _, change := range []string{`system.entries = ["../x.js"]`, `system.components[0].name = "../x"`} {
		designtest.Write(t, dir, script(change))
		refused(t, discover.Options{Dir: dir}, artifact.CodeInvalid, "../x")
	}
	designtest.Write(t, dir, files{".design-sync/overrides/discover.mjs": `console.log("{}")`})
	refused(t, discover.Options{Dir: dir}, artifact.CodeNotFound, "no components")
}
