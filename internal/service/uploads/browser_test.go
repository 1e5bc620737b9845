package uploads_test

import (
	"fmt"
	"testing"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/internal/browsertest"
	"github.com/offprint-dev/offprint/internal/testserver"
)

// picture tells its parent if its script runs.
const picture = `<svg xmlns="http://www.w3.org/2000/svg" width="7" height="7"><script>parent.postMessage("ran", "*")</script></svg>`

func TestAPageUploadsAndShowsAnAsset(t *testing.T) {
	inBothModes(t, func(t *testing.T, s *testserver.Server) {
		p := s.Publish(t, "", "index.html", page("<h1>Moodboard</h1>"), declaring)
		tab := browsertest.Open(t, p.OpenURL)
		frame := tab.Frame()
		frame.Wait(`document.querySelector("h1") && offprint`)
		got := frame.Text(fmt.Sprintf(`(async () => {
			const asset = await offprint.assets.upload(new File([%q], "dot.svg"));
			addEventListener("message", (event) => { window.ran ||= event.data === "ran" });
			const load = (tag) => new Promise((onload, onerror) =>
				document.body.append(Object.assign(document.createElement(tag), {src: offprint.assets.url(asset.id), onload, onerror})));
			await load("iframe");
			const image = (await load("img")).target ?? document.images[0];
			const {items} = await offprint.assets.list();
			const bytes = await (await fetch(items[0].url)).text();
			return [asset.name, asset.mime, image.naturalWidth, bytes.length, Boolean(window.ran)].join();
		})()`, picture))
		if want := fmt.Sprintf("dot.svg,image/svg+xml,7,%d,false", len(picture)); got != want {
			t.Errorf("%s; want %s", got, want)
		}

		// A version that does not declare assets can still embed one.
		s.Publish(t, p.ID, "index.html", page(`<img id="kept" src="/_offprint/assets/`+list(t, s, p.ID, api.Paging{}).Items[0].ID+`">`))
		frame.Wait(`document.querySelector("#kept").naturalWidth === 7`)
		got = frame.Text(`new Promise((resolve) => {
			Event.prototype.stopImmediatePropagation = () => {}; // or the runtime would keep the answer to itself
			addEventListener("message", ({data}) => data.id === 1 && resolve(data.code));
			parent.postMessage({offprint: 1, type: "call", id: 1, method: "assets.upload", input: {file: new Blob(["text"])}}, "*");
		})`)
		if got != "not_allowed" {
			t.Errorf("an undeclared upload gave %q", got)
		}
	})
}

func TestThePanel(t *testing.T) {
	t.Parallel()
	s := testserver.Start(t)
	p := s.Publish(t, "", "index.html", page("<h1>Moodboard</h1>"))
	linked := upload(t, s.Client, p.ID, "dot.svg", picture)
	tab := browsertest.Open(t, p.OpenURL)
	tab.Goto(linked.URL)
	tab.Wait(`document.querySelector(".assets-list [aria-current] strong").textContent === "dot.svg"`)

	upload(t, s.Client, p.ID, "a long name for the notes of the second round of interviews.txt", "text")
	tab.Eval(`{
		const picker = document.querySelector(".assets-head input"), chosen = new DataTransfer();
		chosen.items.add(new File(["a,b\n1,2\n"], "&amp; figures.csv"));
		picker.files = chosen.files;
		picker.dispatchEvent(new Event("change"));
	}`)
	tab.Wait(`document.querySelectorAll(".assets-list li").length === 3`)
	if got := tab.Text(`fetch(document.querySelector('[aria-label="Download &amp; figures.csv"]').href).then((r) => r.text())`); got != "a,b\n1,2\n" {
		t.Errorf("downloaded %q", got)
	}
	tab.Click(`[aria-label="Delete dot.svg"]`)
	tab.Click(`dialog .danger`)
	tab.Wait(`document.querySelector(".assets-usage").textContent === "2 files, 12 B of 512.0 MiB"`)
	if got := list(t, s, p.ID, api.Paging{}); len(got.Items) != 2 {
		t.Errorf("%+v", got)
	}
}
