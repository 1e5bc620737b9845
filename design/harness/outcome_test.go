package harness_test

import (
	"strings"
	"testing"
)

func TestErrors(t *testing.T) {
	s := open(t, map[string]string{
		"head.html": `<script>missingLibrary.start()</script><script src="/absent.js"></script>`,
		"stories.jsx": `
import { Component, useEffect, useState } from "react";
const boom = (what) => { throw new Error(what) };
if (location.search.includes("Module")) boom("at load");
export default { render: () => <button onClick={() => boom("in handler")}>go</button> };
export const Render = () => boom("<b>in render</b>");
export const Effect = () => { useEffect(() => boom("in effect")); return "x" };
export const Second = () => { const [n, set] = useState(0); useEffect(() => set(1), []); return n ? boom("in update") : "x" };
export const Decorator = { decorators: [() => boom("in decorator")] };
export const Loader = { loaders: [async () => boom("in loader")] };
export const Play = { play: async () => { await new Promise((r) => setTimeout(r, 10)); boom("in play") } };
export const Handler = { play: ({ canvasElement }) => canvasElement.firstChild.click() };
export const Ignored = { ...Handler, parameters: { test: { dangerouslyIgnoreUnhandledErrors: true } } };
export const Query = { play: () => boom("no such text\n\nIgnored nodes: comments\n<body />") };
export const Text = () => { throw "only text" };
export const Undefined = () => { const Missing = undefined; return <Missing /> };
export const NoUtilities = { play: ({ canvas }) => canvas.getByText("go") };
export const NeverMounts = { play: ({ mount }) => {} };
class Catcher extends Component {
  state = {};
  static getDerivedStateFromError = () => ({ caught: true });
  render() { return this.state.caught ? "caught" : <Render /> }
}
export const Caught = () => <Catcher />;
export const Offline = () => { useEffect(() => void Promise.reject(new Error("no network"))); return "shown" };
export const Late = () => { const [bad, set] = useState(false); window.spoil = set; return bad ? boom("late") : "fine" };`,
	}, nil)
	s.shows(map[string]string{"Caught": "caught", "Offline": "shown", "Ignored": "go"})
	s.fails(map[string]string{
		"Module": "at load", "Effect": "in effect", "Second": "in update", "Decorator": "in decorator", "Loader": "in loader",
		"Play": "in play", "Handler": "in handler", "Text": "only text", "Undefined": "is not one", "Absent": "exports no story",
		"NoUtilities": "not installed", "NeverMounts": "never calls it",
	})
	if got := s.visit("/lost"); got.Status != "error" || !strings.Contains(got.Message, "did not load") {
		t.Errorf("a missing script: %+v", got)
	}

	if got := s.show("Query"); got.Message != "no such text" {
		t.Errorf("a failed query: %+v", got)
	}
	if got := s.show("Render"); !strings.Contains(got.Stack, "/page.js:") {
		t.Errorf("no stack: %+v", got)
	}
	s.holds(`document.querySelector("[role=alert]").innerText.startsWith("<b>in render</b>")`)

	s.shows(map[string]string{"Late": "fine"})
	s.Eval(`spoil(true)`)
	s.Wait(`__offprintOutcome().message === "late"`)
}

func TestSandboxedFrame(t *testing.T) {
	s := open(t, map[string]string{"stories.jsx": `export default {}; export const Bad = () => { throw new Error("seen live") };`}, nil)
	s.Goto(s.url + "/none")
	s.Eval(`document.body.innerHTML = '<iframe sandbox="allow-scripts" src="` + address("Bad", "") + `"></iframe>'`)
	s.Frame().Wait(`origin === "null" && document.body.innerText.includes("seen live")`)
}

func TestBlank(t *testing.T) {
	s := open(t, map[string]string{
		"head.html":   `<style>.icon::before { content: "*" } @keyframes in { to { opacity: 1 } }</style>`,
		"body.html":   `<p>furniture</p><div id="overlays"></div>`,
		"preview.jsx": `export const decorators = [(Story) => <main style={{ background: "pink" }}><h1>Kit</h1><div id="toasts" role="status" /><Story /></main>];`,
		"stories.jsx": `
import { useEffect, useState } from "react";
import { createPortal } from "react-dom";
export default { decorators: [(Story, { args }) => <div style={{ border: "1px solid", padding: 8 }}>{args.caption}<Story /></div>] };
export const Null = () => null;
export const Nothing = () => {};
export const Empty = () => <div style={{ height: 40 }}> <span /> </div>;
export const Hidden = () => <><p hidden>a</p><p style={{ visibility: "hidden" }}>b</p><div style={{ opacity: 0 }}><p>c</p></div></>;
export const ForReaders = () => <p style={{ position: "absolute", width: 1, height: 1, overflow: "hidden" }}>a</p>;
export const Flat = () => <div style={{ background: "red" }} />;
export const Later = () => { const [text, set] = useState(null); window.reveal = set; return text };

export const Text = () => "a";
export const Portal = () => createPortal(<dialog open>a</dialog>, document.body);
export const Hosted = () => createPortal("a", document.getElementById("overlays"));
export const Svg = () => <svg width="9" height="9"><circle r="4" /></svg>;
export const Rule = () => <hr />;
export const Box = () => <div style={{ height: 9, background: "oklch(0.5 0.1 20)" }} />;
export const Checkbox = () => <input type="checkbox" />;
export const Icon = () => <i className="icon" />;
export const FadeIn = () => <p style={{ opacity: 0, animation: "in 1s 60s forwards" }}>a</p>;
export const Markup = () => <div dangerouslySetInnerHTML={{ __html: "<p>a</p>" }} />;
export const Toast = () => { useEffect(() => document.getElementById("toasts").append("saved"), []); return null };
export const Captioned = { args: { caption: "a" }, render: () => null };`,
	}, nil)
	for status, exports := range map[string]string{
		"blank": "Null Nothing Empty Hidden ForReaders Flat",
		"ok":    "Text Portal Hosted Svg Rule Box Checkbox Icon FadeIn Markup Toast Captioned",
	} {
		for export := range strings.FieldsSeq(exports) {
			if got := s.show(export); got.Status != status {
				t.Errorf("%s: %+v", export, got)
			}
		}
	}
	if got := s.show("Later"); got.Status != "blank" {
		t.Errorf("Later: %+v", got)
	}
	s.Eval(`reveal("here")`)
	s.Wait(`__offprintOutcome().status === "ok"`)
}
