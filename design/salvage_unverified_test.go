package design

import (
	"encoding/json"
	"testing"

	"github.com/offprint-dev/offprint/artifact"
)

func TestLosingTheSidecarAcceptsNoUnrenderedChange(t *testing.T) {
	const id, live = "button--primary", "previews/button.html"
	accepted := artifact.File{Path: ScreenshotPath(id), Digest: artifact.Sum([]byte("accepted"))}
	// A shot that was synced without rendering has no image in the catalog.
	catalog, err := json.Marshal(Catalog{Components: []Entry{{Name: "Button", Shots: []Shot{{ID: id, Status: OK, Live: live}}}}})
	if err != nil {
		t.Fatal(err)
	}
	base := Salvage(2, &artifact.Manifest{Files: []artifact.File{accepted}}, catalog, nil)
	edited := artifact.Sum([]byte("edited"))
	look := map[string]Rendering{id: {Status: OK, Screenshot: &Screenshot{Image: Image{Look: Look{Pixels: edited}}, Digest: edited, Environment: "here"}}}

	// Version 2 holds the edit already, so it renders as the repo does.
	d := Compare([]Record{{ID: id, Component: "Button", Live: live, Key: edited}}, base, Evidence{Now: look, Before: look})
	if ruling := Judge(d, nil, Waivers{}); len(ruling.Pending) != 1 {
		t.Errorf("pending = %v, want Button", ruling.Pending)
	}
}
