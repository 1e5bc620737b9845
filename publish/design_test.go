package publish_test

import (
	"bytes"
	"testing"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/design"
	"github.com/offprint-dev/offprint/internal/assert"
	"github.com/offprint-dev/offprint/internal/testserver"
	"github.com/offprint-dev/offprint/publish"
)

func newProject(t *testing.T, s *testserver.Server) artifact.Pin {
	bundle := []byte("export const Button = () => null")
	file := artifact.File{Path: design.BundleJS, Size: int64(len(bundle)), Type: artifact.TypeJavaScript, Digest: artifact.Sum(bundle)}
	project, err := client.Call(t.Context(), s.Client, api.Publish, api.PublishInput{
		Key: "project", Kind: artifact.KindDesign, Manifest: &artifact.Manifest{Title: "Kit", Files: []artifact.File{file}},
		Blobs: []artifact.Digest{file.Digest}, Upload: api.Upload{Body: bytes.NewReader(bundle), Length: file.Size},
	})
	assert.OK(t, err)
	return artifact.Pin{Artifact: project.ID, Version: project.Version}
}

func TestPinStaysUntilItIsReplaced(t *testing.T) {
	s := testserver.Start(t)
	pin := newProject(t, s)
	const page = `<script type="module">import "react"; import { Button } from "@acme/kit"</script>`
	d := newDesk(t, s, files{"page.html": page})
	first := d.publish(opts{Path: "page.html", Design: &pin}, api.Created)
	equal(t, first.Contract.Design, pin)
	equal(t, len(first.Warnings), 0)

	d.publish(opts{Path: "page.html"}, api.Unchanged)
	d.write(files{"page.html": page + "<p>Edited"})
	equal(t, d.publish(opts{Path: "page.html"}, api.Updated).Contract.Design, pin)

	other := newDesk(t, s, nil)
	other.pull(first.ID, "copy")
	other.publish(opts{Path: "copy"}, api.Unchanged)
	equal(t, other.publish(opts{Path: "copy/page.html", Design: &artifact.Pin{}}, api.Updated).Contract.Design, artifact.Pin{})
	other.publish(opts{Path: "copy/page.html"}, api.Unchanged)

	d.pull(first.ID, ".")
	d.publish(opts{Path: "page.html"}, api.Unchanged)
}

func TestProjectCanBePulledButNotPublishedOver(t *testing.T) {
	s := testserver.Start(t)
	pin := newProject(t, s)
	d := newDesk(t, s, files{"page.md": "# Page"})
	refusal(t, d.try(opts{Path: "page.md", Artifact: pin.Artifact, Force: true}), artifact.CodeInvalid, "design")

	_, err := d.tryPull(publish.PullOptions{Artifact: pin.Artifact, Dir: "kit"})
	assert.OK(t, err)
	d.has("kit", files{design.BundleJS: "export const Button = () => null"})
	refusal(t, d.try(opts{Path: "kit"}), artifact.CodeInvalid, "designsync sync")
	d.publish(opts{Path: "kit", New: true}, api.Created)
}
