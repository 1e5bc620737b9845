package mcp

import (
	"strings"
	"testing"

	"github.com/offprint-dev/offprint/internal/testbin"
)

// action is a call that needs consent, and the word that --allow has for it.
type action struct {
	allow, tool string
	arguments   object
	// always is for what a yes never covers twice, and looks for what --read-only permits.
	always, looks bool
}

// actions has one of each kind, on a new page on which a colleague has commented.
func (d desk) actions() (testbin.Published, []action) {
	p := d.page("plan.md")
	thread := comment(d.colleague("ann", "commenter", p), p.URL, "Why Monday?")
	d.Write("figures.csv", "day,orders\n1,20\n")
	d.Write("old.csv", "day,orders\n")
	var old struct{ ID string }
	d.JSON(&old, "asset", "upload", p.ID, "old.csv")
	d.OK("db", "set", p.ID, "votes", "old", "{}")
	d.Write("plan.md", d.Read("plan.md")+"\nAt noon.\n")
	return p, []action{
		{allow: "publish", tool: "publish", arguments: object{"file_path": "plan.md", "watch": false}},
		{allow: "read", tool: "comments", arguments: object{"url": p.URL}, looks: true},
		{allow: "watch", tool: "watch", arguments: object{"url": p.URL, "wait_seconds": 0}, looks: true},
		{allow: "reply", tool: "reply", arguments: object{"url": p.URL, "thread": thread, "text": "It is quiet."}},
		{allow: "resolve", tool: "resolve", arguments: object{"url": p.URL, "thread": thread}},
		{allow: "write_db", tool: "write_db", arguments: object{"url": p.URL, "collection": "votes", "id": "new", "data": object{"yes": 1}}},
		{allow: "upload_asset", tool: "upload_asset", arguments: object{"url": p.URL, "file_path": "figures.csv"}},
		{allow: "delete_asset", tool: "delete_asset", arguments: object{"url": p.URL, "id": old.ID}, always: true},
		{allow: "delete_db", tool: "write_db", arguments: object{"url": p.URL, "collection": "votes", "id": "old", "delete": true}, always: true},
		{allow: "share", tool: "share", arguments: object{"url": p.URL, "everyone": true}, always: true},
	}
}

// state is all that the actions could change.
func (d desk) state(p testbin.Published) (all string) {
	for _, args := range [][]string{{"show", p.ID}, {"comments", p.ID}, {"db", "list", p.ID, "votes"}, {"asset", "list", p.ID}} {
		all += d.OK(append(args, "--json")...).Stdout
	}
	return all
}

func (d desk) unchanged(p testbin.Published, before string) {
	d.t.Helper()
	if after := d.state(p); after != before {
		d.t.Errorf("refused calls changed\n%s\ninto\n%s", before, after)
	}
}

func TestEachKindOfActionIsAskedForOnEachConnection(t *testing.T) {
	onBoth(t, func(t *testing.T, d desk) {
		p, actions := d.actions()
		a, before := d.connect(client{}), d.state(p)
		for _, act := range actions {
			a.call(act.tool, act.arguments).declined(p.URL)
			a.call(act.tool, act.arguments).asks().answer("cancel").refused("not_allowed")
		}
		d.unchanged(p, before)

		other := d.connect(client{})
		for _, act := range actions {
			a.call(act.tool, act.arguments).accepted().ok()
			if !act.always {
				a.call(act.tool, act.arguments).ok()
				other.call(act.tool, act.arguments).declined()
			}
		}
		testbin.Contains(t, d.state(p), `"everyone"`, "It is quiet.", `"yes"`, "figures.csv")
		lacks(t, d.state(p), "old.csv")
	})
}

func TestAClientThatCannotAskNeedsEachFlag(t *testing.T) {
	onBoth(t, func(t *testing.T, d desk) {
		p, actions := d.actions()
		a, before := d.connect(client{mute: true}), d.state(p)
		var words []string
		for _, act := range actions {
			lacks(t, a.call(act.tool, act.arguments).refused("not_allowed", "--allow", act.allow), "Why Monday?")
			words = append(words, act.allow)
		}
		a.call("live_edit", object{"url": p.URL, "old": "Monday", "new": "Friday"}).refused("--allow publish")
		for _, wildcard := range []string{"*", "all"} {
			testbin.Contains(t, d.Fails(2, "mcp", "--allow", wildcard).Hint, "wildcard")
		}

		readOnly := d.connect(client{}, "--read-only", "--allow", strings.Join(words, ","))
		for _, act := range actions {
			if c := readOnly.call(act.tool, act.arguments); act.looks {
				c.ok()
			} else {
				c.refused("--read-only")
			}
		}
		readOnly.call("live_edit", object{"url": p.URL, "old": "Monday", "new": "Friday"}).refused("--read-only")
		readOnly.call("pull", object{"url": p.URL, "dir": "copy"}).refused("--read-only")
		readOnly.call("resume_replies", object{"url": p.URL}).refused("--read-only")
		readOnly.call("design_sync", object{}).refused("--read-only")
		d.unchanged(p, before)

		// A flag allows its own action, and not the next.
		for i, act := range actions {
			a := d.connect(client{mute: true}, "--allow", act.allow)
			a.call(act.tool, act.arguments).ok()
			if i+1 < len(actions) {
				a.call(actions[i+1].tool, actions[i+1].arguments).refused("--allow")
			}
		}
	})
}

func TestAYesCoversOnlyWhatWasShown(t *testing.T) {
	onBoth(t, func(t *testing.T, d desk) {
		a := d.connect(client{})
		edit := func(text string) call {
			d.Write("plan.md", "# Plan\n\n"+text+"\n")
			return a.call("publish", object{"file_path": "plan.md"})
		}
		d.Write("chart.js", "go()")
		url := edit("One").accepted(d.Work, `plan.md" (12 B)`, "new private", "only you").ok().fields["url"].(string)
		edit("Two").gives(`"version":2`)
		edit(`<script src="chart.js"></script>`).declined(`chart.js" (4 B)`, url)

		second := d.page("second.md")
		a.call("publish", object{"file_path": "second.md"}).declined(second.URL)
		a.call("publish", object{"file_path": "plan.md", "url": second.URL}).declined(second.URL)

		d.OK("user", "add", "ann")
		d.OK("share", url, "--with", "ann")
		edit("Three").accepted("ann").gives(`"version":3`)
		d.OK("share", url, "--link")
		asked := edit("Four").asks("link")
		d.OK("share", url, "--everyone")
		asked.answer("accept").declined("signed in")

		// What is published to a narrower audience needs no question.
		a.call("share", object{"url": url, "private": true}).accepted("take away", "ann", "link").gives(`"private"`)
		edit("Five").gives(`"version":4`)
		a.call("share", object{"url": url, "people": []string{"ann"}, "role": "viewer"}).accepted("ann", "viewer").ok()
		a.call("share", object{"url": url, "people": []string{"ann"}, "role": "editor"}).declined("ann", "editor")

		for _, name := range []string{"a.csv", "b.csv"} {
			d.Write(name, name)
			id := a.call("upload_asset", object{"url": second.URL, "file_path": name}).accepted(name).ok().fields["id"]
			a.call("delete_asset", object{"url": second.URL, "id": id}).accepted(name).ok()
		}
	})
}
