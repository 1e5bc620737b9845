package publisher

import (
	"fmt"
	"time"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/cli"
	"github.com/offprint-dev/offprint/internal/cli/term"
)

// printSharing lists everyone who has access, whatever the command changed.
func printSharing(app *cli.App, s api.Sharing, o shareOptions) error {
	value := struct {
		api.Sharing
		Warnings []artifact.Warning `json:"warnings"`
	}{s, sharingWarnings(s, o)}
	return app.Print(value, func(out *term.Writer) {
		out.Linef("%s", term.Bold.Of(s.Title))
		if s.Link != "" {
			out.Field("Link", term.Cyan.Of(s.Link))
			out.Field("", "Copy it now: it cannot be shown again.")
		} else {
			out.Field("URL", term.Cyan.Of(s.URL))
		}
		out.Field("Audience", s.Audience.Describe())
		out.Field("Owner", s.Owner.Name)
		out.Fields("People", describePeople(s.People))
		if s.Everyone != "" {
			out.Field("Everyone", string(s.Everyone))
		}
		out.Fields("Links", describeLinks(s.Links))
		if s.OpenHistory {
			out.Field("History", "open (all who can open it see earlier versions)")
		} else {
			out.Field("History", "closed (only editors see earlier versions)")
		}
		out.Fields("Requests", describePeople(s.Requests))
		if len(s.Requests) > 0 {
			out.Field("", "Grant one with --with NAME --role ROLE, or decline it with --with NAME --remove.")
		}
		for _, w := range value.Warnings {
			out.Linef("%s %s", term.Yellow.Of("Note:"), w.Message)
		}
	})
}

func sharingWarnings(s api.Sharing, o shareOptions) []artifact.Warning {
	warnings := []artifact.Warning{}
	if o.remove && s.Audience != artifact.AudiencePrivate && s.Audience != artifact.AudiencePeople {
		warnings = append(warnings, artifact.Warning{Code: "still_shared", Message: s.Audience.Who() + " can still open it; --private ends all access"})
	}
	if s.Loopback && !o.remove && !o.private {
		warnings = append(warnings, artifact.Warning{Code: "loopback", Message: fmt.Sprintf(
			"this server is on this machine only, so no one else can open the link. `publisher copy %s --to SERVER` "+
				"takes it, with its versions and comments, to a server that they can reach", s.ID)})
	}
	return warnings
}

func describePeople(people []api.Person) (lines []string) {
	for _, p := range people {
		line := fmt.Sprintf("%s: %s", p.Name, p.Role)
		if p.Pending {
			line += " (has not signed in yet)"
		}
		lines = append(lines, line)
	}
	return lines
}

func describeLinks(links []api.Link) (lines []string) {
	for _, l := range links {
		end := "never expires"
		if !l.Expires.IsZero() {
			end = "expires " + l.Expires.Local().Format(time.DateTime+" MST")
		}
		lines = append(lines, fmt.Sprintf("%s: %s, %s, opened by %d", l.ID, l.Role, end, l.Visitors))
	}
	return lines
}
