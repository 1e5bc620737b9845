package publisher

import (
	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/cli"
	"github.com/offprint-dev/offprint/internal/cli/term"
	"github.com/offprint-dev/offprint/publish"
)

// printPublished says who can see what. No list is cut short: the file that
// should not have been sent would be the one left off.
func printPublished(app *cli.App, r *publish.Result, m *artifact.Manifest, dryRun bool) error {
	value := struct {
		*publish.Result
		DryRun bool `json:"dry_run,omitempty"`
	}{r, dryRun}
	return app.Print(value, func(out *term.Writer) {
		for _, w := range r.Warnings {
			if w.Code != publish.WarnLeftOut { // listed below
				app.PrintWarning(w)
			}
		}
		title, files := term.Bold.Of(m.Title), term.Count(len(m.Files), "file")
		switch {
		case r.Status == api.Unchanged:
			out.Linef("%s is unchanged at version %d", title, r.Version)
		case dryRun:
			out.Linef("Dry run: %s would be %s (%s, %s to send)", title, r.Status, files, artifact.FormatSize(r.PendingBytes))
		default:
			out.Linef("%s %s: version %d, %s (%s, %s sent)", term.Green.Of("Published"), title, r.Version, r.Status, files,
				artifact.FormatSize(r.UploadedBytes))
		}
		if !dryRun || r.Status != api.Created {
			out.Field("URL", term.Cyan.Of(r.URL))
		}
		out.Field("Audience", r.Audience.Describe())
		designField(out, m.Design)
		out.Fields("Added", r.Added)
		out.Fields("Changed", pathsWith(r.Changes, artifact.Modified))
		out.Fields("Removed", pathsWith(r.Changes, artifact.Removed))
		var leftOut []string
		for _, l := range r.LeftOut {
			leftOut = append(leftOut, l.Path+" ("+l.Reason+")")
		}
		out.Fields("Left out", leftOut)
	})
}

func pathsWith(changes []artifact.Change, status artifact.Status) (paths []string) {
	for _, c := range changes {
		if c.Status == status {
			paths = append(paths, c.Path)
		}
	}
	return paths
}
