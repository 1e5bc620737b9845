package check

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/artifact/render"
	"github.com/offprint-dev/offprint/assets"
	"github.com/offprint-dev/offprint/client"
	"github.com/offprint-dev/offprint/csp"
	"github.com/offprint-dev/offprint/internal/cli"
	"github.com/offprint-dev/offprint/internal/transfer"
)

// maxDocuments is how many of an artifact's documents its copy gets.
const maxDocuments = 2000

// Artifact checks a copy of a version and of its documents, so that nothing the page does can reach the original.
func (c *Checker) Artifact(ctx context.Context, ref *cli.Ref) (*Report, error) {
	source, err := client.Call(ctx, ref.Client, api.GetArtifact, api.VersionInput{Target: ref.Target, Version: ref.Version})
	if err != nil {
		return nil, err
	}
	if source.Kind != artifact.KindPage {
		return nil, artifact.Errorf(artifact.CodeInvalid, "%s is a design project, not a page", source.ID).WithHint("Run `designsync check` in its repo.")
	}
	s, err := c.stage()
	if err != nil {
		return nil, err
	}
	design, err := c.copyDesign(ctx, s, source.Contract.Design, func() (*client.Client, error) { return ref.Client, nil })
	if err != nil {
		return nil, err
	}
	copied, err := transfer.Version(ctx, ref.Client, s.client, source, design)
	if err != nil {
		return nil, err
	}
	v, err := staged(ctx, s, copied)
	if err != nil {
		return nil, err
	}
	first, _ := url.PathUnescape(ref.Page) // it came from a parsed URL
	if _, ok := v.manifest.Locate(first); !ok {
		return nil, artifact.Errorf(artifact.CodeNotFound, "version %d has no page %q", source.Version, first)
	}
	if err := c.copyDocuments(ctx, ref, v); err != nil {
		return nil, err
	}
	network, err := c.withAssets(ctx, ref, s)
	if err != nil {
		return nil, err
	}
	c.readSources(ctx, v)
	return c.visit(ctx, v, network, first)
}

// copyDesign returns the stage's own pin of a pinned project.
func (c *Checker) copyDesign(ctx context.Context, s *stage, pin artifact.Pin, connect func() (*client.Client, error)) (none artifact.Pin, err error) {
	if pin == none {
		return none, nil
	}
	from, err := connect()
	if err != nil {
		return none, err
	}
	project, err := client.Call(ctx, from, api.GetArtifact, api.VersionInput{Target: api.Target{Artifact: pin.Artifact}, Version: pin.Version})
	if artifact.Is(err, artifact.CodeNotFound) || artifact.Is(err, artifact.CodeForbidden) {
		c.leaveOut(fmt.Sprintf("the page was rendered without the design project %s, which you cannot open", pin.Artifact))
		return none, nil
	} else if err != nil {
		return none, err
	}
	c.report.Design = project.ID
	copied, err := transfer.Version(ctx, from, s.client, project, none)
	return artifact.Pin{Artifact: copied.ID, Version: copied.Version}, err
}

// readSources gives the warnings that a publish of the version would.
func (c *Checker) readSources(ctx context.Context, v *version) {
	var uses render.Libraries
	for _, f := range v.manifest.Files {
		if artifact.IsPage(f.Type) || f.Type == artifact.TypeCSS {
			info := v.source(ctx, f).info
			c.report.Warnings = append(append(c.report.Warnings, info.Warnings...), csp.Check(f.Path, info.Refs, v.manifest.Capabilities, nil)...)
			uses = uses.With(info.Uses)
		}
	}
	c.fetchLibraries(ctx, uses)
}

func (c *Checker) wrote(user string) {
	if !slices.Contains(c.report.Writers, user) {
		c.report.Writers = append(c.report.Writers, user)
	}
}

func (c *Checker) copyDocuments(ctx context.Context, ref *cli.Ref, v *version) error {
	if len(v.manifest.Capabilities.DB) == 0 {
		return nil
	}
	collections, err := client.Call(ctx, ref.Client, api.ListCollections, ref.Target)
	if err != nil {
		return err
	}
	writes := &errgroup.Group{}
	writes.SetLimit(32) // those that wait together share a commit
	room := maxDocuments
	for _, collection := range collections.Items {
		in := api.ListDocumentsInput{Target: ref.Target, Collection: collection.Name}
		for more := true; more && err == nil; more = in.Cursor != "" {
			if room <= 0 {
				c.leaveOut(fmt.Sprintf("the page saw only the first %d of its documents", maxDocuments-room))
				return writes.Wait()
			}
			var page api.List[api.Document]
			page, err = client.Call(ctx, ref.Client, api.ListDocuments, in)
			in.Cursor, room = page.NextCursor, room-len(page.Items)
			for _, d := range page.Items {
				c.wrote(d.Author.ID)
				c.wrote(d.UpdatedBy.ID)
				set := api.SetDocumentInput{Data: d.Data}
				set.DocumentInput = api.DocumentInput{Target: api.Target{Artifact: v.ID}, Collection: collection.Name, ID: d.ID}
				writes.Go(func() error {
					_, err := client.Call(ctx, v.stage.client, api.SetDocument, set)
					return err
				})
			}
		}
	}
	if failed := writes.Wait(); err == nil {
		err = failed
	}
	return err
}

// withAssets is the stage, but that it lists the original's assets, and reads each from there when a page asks for it.
func (c *Checker) withAssets(ctx context.Context, ref *cli.Ref, s *stage) (http.Handler, error) {
	var all api.Assets
	all.Items = []api.Asset{}
	byPath := map[string]api.Asset{}
	for in, more := (api.ListAssetsInput{Target: ref.Target}), true; more; more = in.Cursor != "" {
		page, err := client.Call(ctx, ref.Client, api.ListAssets, in)
		if err != nil {
			return nil, err
		}
		in.Cursor, all.Items, all.Usage = page.NextCursor, append(all.Items, page.Items...), page.Usage
		for _, a := range page.Items {
			byPath["/"+assets.Path+a.ID] = a
			c.wrote(a.Actor.User.ID)
		}
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		a, isAsset := byPath[r.URL.Path]
		switch {
		case len(byPath) > 0 && strings.HasSuffix(r.URL.Path, api.Prefix+api.ListAssets.Name):
			w.Header().Set("Content-Type", "application/json")
			_ = json.NewEncoder(w).Encode(all)
		case isAsset:
			file, err := client.Call(r.Context(), ref.Client, api.ReadAsset, api.AssetInput{Target: ref.Target, Asset: a.ID})
			if err != nil {
				w.WriteHeader(artifact.AsError(err).Code.Status())
				return
			}
			defer file.Body.Close()
			w.Header().Set("Content-Type", a.Type)
			w.Header().Set("Content-Security-Policy", "default-src 'none'; sandbox")
			_, _ = io.Copy(w, file.Body)
		default:
			s.ServeHTTP(w, r)
		}
	}), nil
}
