package publish_test

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/assert"
	"github.com/offprint-dev/offprint/publish"
)

const privateKey = "-----BEGIN OPENSSH PRIVATE KEY-----\nnot a real one\n"

func TestWhatIsSent(t *testing.T) {
	for name, c := range map[string]struct {
		files         files
		options       opts
		sent, leftOut string
	}{
		"a folder, without its secrets": {
			files{
				"s/index.html": "x", "s/a/b.txt": "", "s/.env.local": "x", "s/.DS_Store": "x", "s/.git/HEAD": "x", "s/id_rsa": "x",
				"s/a/TLS.PEM": "x", "s/deploy": privateKey, "s/node_modules/m.js": "x", "s/env": "-> .env.local", "s/m": "-> node_modules",
				"s/ok": "-> a", "s/a/up": "-> ..", "s/gone": "-> nothing", "s/x.map": "x", "s/tmp/t": "x", "s/map": "-> x.map",
			},
			opts{Path: "s", Exclude: []string{"*.map", "s/tmp/"}},
			"a/b.txt index.html ok/b.txt",
			".DS_Store .env.local .git/ a/TLS.PEM a/up/ deploy env gone id_rsa m/ map node_modules/ ok/TLS.PEM ok/up/ tmp/ x.map",
		},
		"a page, with what it embeds": {
			files{
				"p.html":    `<link rel=stylesheet href="css/a.css?v=1"><script type=module src=/js/a.js></script><a href=other.html>o</a><img src=.secret.png>`,
				"css/a.css": `@import "b.css";`, "css/b.css": `p{background:url(../50%25.png)}`, "50%.png": "x",
				"js/a.js": `import "./b.js"; fetch("data.json")`, "js/b.js": `import "./a.js"`, "data.json": "1", "other.html": "x", ".secret.png": "x",
			},
			opts{Path: "p.html"}, "50%.png css/a.css css/b.css data.json js/a.js js/b.js p.html", ".secret.png",
		},
		"embeds above the page": {
			files{"docs/p.md": "![](../img/a.svg) ![](../b.png)", "img/a.svg": `<svg><image href="c.png"/></svg>`, "img/c.png": "x", "docs/b.png": "x"},
			opts{Path: "docs/p.md"}, "b.png img/a.svg img/c.png p.md", "",
		},
		"accents composed differently": {
			files{"p.md": "![](d\u00e9/caf\u00e9.png) ![](de\u0301/cafe\u0301.png)", "de\u0301/cafe\u0301.png": "x"},
			opts{Path: "p.md"}, "de\u0301/cafe\u0301.png p.md", "",
		},
		"named files": {
			files{"s/p.md": "x", "s/a.txt": "x", "b.txt": "x", ".env": "x", "k": privateKey, "a=b.txt": "x", "d/e.txt": "x", "d/.f": "x"},
			opts{Path: "s/p.md", Files: []string{"s/a.txt", "data/c.txt=b.txt", ".env", "k", "a=b.txt", "d"}},
			".env a.txt a=b.txt d/e.txt data/c.txt k p.md", "d/.f",
		},
		"another root": {
			files{"p.md": "![](img/a.png)", "build/img/a.png": "x", "build/js/b.js": "1"},
			opts{Path: "p.md", Root: "build", Files: []string{"js/b.js"}}, "img/a.png js/b.js p.md", "",
		},
		"a folder under a dot-folder": {files{".out/index.md": "x", ".out/a.txt": ""}, opts{Path: ".out"}, "a.txt index.md", ""},
	} {
		t.Run(name, func(t *testing.T) {
			p := newDesk(t, nil, c.files).plan(c.options)
			equal(t, paths(p), c.sent)
			equal(t, leftOut(p), c.leftOut)
		})
	}
}

func TestWarningsGiveFileAndLine(t *testing.T) {
	d := newDesk(t, nil, files{
		"p.md": "# T\n\n![](gone.png)\n\n[a](a.pdf)\n\n[b](b.pdf) [top](#t)\n\n![](https://cdn.example/a.png)\n\n![](../../../x.png)\n", "a.pdf": "x",
	})
	got := join(d.plan(opts{Path: "p.md"}).Warnings, func(w artifact.Warning) string { return fmt.Sprint(w.File, ":", w.Line, ":", w.Code) })
	equal(t, got, "p.md:11:missing_file p.md:3:missing_file p.md:5:linked_only p.md:7:broken_link p.md:9:csp_blocked")
}

func TestUnbuiltSourceWarns(t *testing.T) {
	d := newDesk(t, nil, files{"index.html": "<p>\n<script type=module src=/src/main.jsx></script>", "src/main.jsx": "x"})
	got := join(d.plan(opts{Path: "index.html"}).Warnings, func(w artifact.Warning) string { return fmt.Sprint(w.Line, ":", w.Code) })
	equal(t, got, "2:not_built")
}

func TestPageAndTitle(t *testing.T) {
	for _, c := range []struct {
		files        files
		options      opts
		entry, title string
	}{
		{files{"s/INDEX.HTML": "<title>T</title><h1>H</h1>", "s/index.md": "x"}, opts{Path: "s"}, "INDEX.HTML", "T"},
		{files{"s/readme.md": "# H"}, opts{Path: "s"}, "readme.md", "H"},
		{files{"s/a.txt": "x", "s/d/index.html": "x"}, opts{Path: "s"}, "", "s"},
		{files{"a.md": "\ufeff---\ntitle: F\n---\n# H"}, opts{Path: "a.md"}, "a.md", "F"},
		{files{"a.md": "# H"}, opts{Path: "a.md", Title: " My\ntitle "}, "a.md", "My title"},
		{files{"notes.md": "text"}, opts{Path: "notes.md"}, "notes.md", "notes.md"},
		{files{"latest.md": "-> old/a.md", "old/a.md": "# H"}, opts{Path: "latest.md"}, "a.md", "H"},
	} {
		m := newDesk(t, nil, c.files).plan(c.options).Manifest
		equal(t, m.Entry+"|"+m.Title, c.entry+"|"+c.title)
	}
}

func TestRefusals(t *testing.T) {
	outside := newDesk(t, nil, files{"o.md": "x"}).path("o.md")
	for name, c := range map[string]struct {
		files   files
		options opts
		code    artifact.Code
		says    string
	}{
		"no such path":       {nil, opts{Path: "a.md"}, artifact.CodeNotFound, "a.md"},
		"empty page":         {files{"a.md": " \n"}, opts{Path: "a.md"}, artifact.CodeInvalid, "empty"},
		"not a page":         {files{"a.png": "x"}, opts{Path: "a.png"}, artifact.CodeInvalid, "neither"},
		"a notebook":         {files{"a.ipynb": "{}"}, opts{Path: "a.ipynb"}, artifact.CodeInvalid, "nbconvert"},
		"nothing left":       {files{"s/.env": "x"}, opts{Path: "s"}, artifact.CodeInvalid, "nothing"},
		"link out of folder": {files{"s/index.md": "x", "s/l": "-> ../o", "o": "x"}, opts{Path: "s"}, artifact.CodeUnsafePath, "symlink"},
		"embedded link out":  {files{"a.md": "![](l.png)", "l.png": "-> " + outside}, opts{Path: "a.md"}, artifact.CodeUnsafePath, "l.png"},
		"page links out":     {files{"a.md": "-> " + outside}, opts{Path: "a.md"}, artifact.CodeUnsafePath, "symlink"},
		"source outside":     {files{"a.md": "x"}, opts{Path: "a.md", Files: []string{"o.md=" + outside}}, artifact.CodeUnsafePath, "outside"},
		"published outside":  {files{"a.md": "x"}, opts{Path: "a.md", Files: []string{"../b=a.md"}}, artifact.CodeUnsafePath, "../b"},
		"published twice":    {files{"a.md": "x", "b": "y"}, opts{Path: "a.md", Files: []string{"a.md=b"}}, artifact.CodeInvalid, "both"},
		"missing source":     {files{"a.md": "x"}, opts{Path: "a.md", Files: []string{"b"}}, artifact.CodeNotFound, `"b"`},
		"bad pattern":        {files{"a.md": "x"}, opts{Path: "a.md", Exclude: []string{"["}}, artifact.CodeUsage, "pattern"},
		"two for one URL":    {files{"d/a.md": "![](i.png) ![](../i.png)", "d/i.png": "1", "i.png": "2"}, opts{Path: "d/a.md"}, artifact.CodeInvalid, "both"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := newDesk(t, nil, c.files).tryPlan(c.options)
			refusal(t, err, c.code, c.says)
		})
	}
}

func TestHardLinks(t *testing.T) {
	d := newDesk(t, nil, files{"s/index.md": "x", "secret": "x"})
	assert.OK(t, os.Link(d.path("secret"), d.path("s/a.txt")))
	equal(t, paths(d.plan(opts{Path: "s"})), "a.txt index.md")
	_, err := d.tryPlan(opts{Path: "s", Scope: d.scope()})
	refusal(t, err, artifact.CodeUnsafePath, "hard link")
}

func TestLimits(t *testing.T) {
	d := newDesk(t, nil, files{"s/index.md": "x", "s/key": privateKey})
	for i := range 255 {
		d.write(files{fmt.Sprint("s/many/", i): ""})
	}
	equal(t, len(d.plan(opts{Path: "s"}).Manifest.Files), 256)
	d.write(files{"s/more": ""})
	_, err := d.tryPlan(opts{Path: "s"})
	refusal(t, err, artifact.CodeLimit, "256", "255", "many/")
	for i := range 2000 {
		d.write(files{fmt.Sprint("s/huge/", i): ""})
	}
	_, err = d.tryPlan(opts{Path: "s"})
	refusal(t, err, artifact.CodeLimit, "huge/", "count stopped")

	d.write(files{"b/blob.dat": ""})
	assert.OK(t, os.Truncate(d.path("b/blob.dat"), 15*artifact.MiB))
	d.plan(opts{Path: "b"})
	for _, size := range []int64{15*artifact.MiB + 1, 1 << 36} {
		assert.OK(t, os.Truncate(d.path("b/blob.dat"), size))
		_, err = d.tryPlan(opts{Path: "b"})
		refusal(t, err, artifact.CodeLimit, "blob.dat", "binary", "15 MiB")
	}
}

func TestGitIgnores(t *testing.T) {
	config := newDesk(t, nil, files{"git/ignore": "*.global\n"})
	t.Setenv("XDG_CONFIG_HOME", config.dir)
	t.Setenv("HOME", config.dir)
	d := newDesk(t, nil, files{
		".gitignore":   "*.log\ndist/\nout/*\ncache/\n!keep.log\n",
		"s/index.html": `<img src="cache/used.png">`, "s/a.log": "x", "s/keep.log": "x", "s/tracked.log": "x", "s/b.global": "x", "s/c.info": "x",
		"s/cache/used.png": "x", "s/cache/other": "x", "s/sub/.gitignore": "/private\n", "s/sub/private": "x", "s/private": "x", "s/link": "-> a.log",
		"s/inner/.gitignore": "own\n", "s/inner/own": "x", "s/inner/y": "x",
		"dist/index.html": "x", "dist/a.log": "x", "dist/deep/index.html": "x", "dist/deep/a.log": "x", "out/index.html": "x", "out/.keep": "",
		"logs/a.log": "x",
	})
	for _, args := range []string{"init -q", "init -q s/inner", "add -f s/tracked.log out/.keep"} {
		cmd := exec.CommandContext(t.Context(), "git", strings.Fields(args)...)
		cmd.Dir = d.dir
		assert.OK(t, cmd.Run())
	}
	d.write(files{".git/info/exclude": "*.info\n"})
	try := func(tracked string) {
		equal(t, paths(d.plan(opts{Path: "s"})), "cache/used.png index.html inner/y keep.log private"+tracked)
		equal(t, paths(d.plan(opts{Path: "dist"})), "a.log deep/a.log deep/index.html index.html")
		equal(t, paths(d.plan(opts{Path: "dist/deep"})), "a.log index.html")
		equal(t, paths(d.plan(opts{Path: "out"})), "index.html")
		_, err := d.tryPlan(opts{Path: "logs"})
		refusal(t, err, artifact.CodeInvalid, "nothing to publish")
	}
	try(" tracked.log")
	t.Setenv("PATH", "")
	try("")
}

func BenchmarkPlan(b *testing.B) {
	for _, size := range []int{10_000, 250_000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			d := newDesk(b, nil, files{"index.html": "<title>T</title>" + strings.Repeat("text ", 6000)})
			for i := range 255 {
				d.write(files{fmt.Sprint(i, ".txt"): strings.Repeat("x", size)})
			}
			b.ReportAllocs()
			for b.Loop() {
				p, err := publish.NewPlan(b.Context(), opts{Path: d.dir})
				assert.OK(b, err)
				assert.OK(b, p.Close())
			}
		})
	}
}
