package pipeline

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/design"
)

// consent asks once, with all that the project would hold.
func (r *run) consent(ctx context.Context, a *anchor, m *artifact.Manifest) error {
	if r.consented || r.Remote.Consent == nil {
		return nil
	}
	leaving := Outgoing{Project: a.project.ID, Title: m.Title, Commit: a.source.Commit, Branch: a.source.Branch, Files: len(m.Files), Bytes: m.Size()}
	for _, f := range m.Files {
		name, _, nested := strings.Cut(f.Path, "/")
		if !nested {
			name = "README, tokens and indexes"
		}
		i := slices.IndexFunc(leaving.Groups, func(g Group) bool { return g.Name == name })
		if i < 0 {
			i, leaving.Groups = len(leaving.Groups), append(leaving.Groups, Group{Name: name})
		}
		leaving.Groups[i].Files++
		leaving.Groups[i].Bytes += f.Size
	}
	err := r.Remote.Consent(ctx, leaving)
	r.consented = err == nil
	return err
}

// upload moves the head, or leaves a proposal, unless another sync has overtaken the anchor.
func (r *run) upload(ctx context.Context, a *anchor, v *version, diff design.Diff) (overtaken bool, err error) {
	in := api.PublishInput{Artifact: a.project.ID, Manifest: v.manifest, Source: &a.source, Propose: !r.verdict.OK || !a.movesHead}
	// This also keeps a sync that changes nothing to reads alone.
	if latest := a.latest(); !in.Propose && latest.Source == a.source && latest.Version == a.project.Head && v.manifest.Digest() == a.project.Digest {
		r.record(api.Published{Artifact: a.project, Status: api.Unchanged})
		return false, nil
	}
	if moved, err := a.moved(ctx, r.Remote); moved || err != nil {
		return moved, err
	}
	if in.Propose {
		err = v.addReview(design.Review{Base: a.base.Version, Changes: r.verdict.Changes}, diff)
	}
	// Asked before a new project's URL is written to the config.
	uncommitted := !in.Propose && a.source.Commit != "" && v.manifest.Digest() != a.project.Digest && checkout{dir: r.built.system.Workspace}.modified(ctx)
	files := r.parcel(v, diff)
	var answer api.Published
	switch {
	case err != nil:
		return false, err
	case a.project.ID != "":
		in.Base = &artifact.Base{Artifact: a.project.ID, Version: a.project.Head, Digest: a.project.Digest}
		answer, err = files.send(ctx, r.Remote.Client, in)
	case in.Propose:
		empty := emptyProject(v.manifest.Title)
		if answer, err = r.createProject(ctx, newParcel(empty), api.PublishInput{Manifest: empty.manifest}); err == nil {
			in.Artifact = answer.ID
			answer, err = files.send(ctx, r.Remote.Client, in)
		}
	default:
		answer, err = r.createProject(ctx, files, in)
	}
	r.verdict.UploadedBytes += files.sent
	if artifact.Is(err, artifact.CodeStale) || artifact.Is(err, artifact.CodeUnread) {
		return true, nil
	}
	if err == nil {
		r.record(answer)
	}
	if err == nil && uncommitted {
		r.verdict.Warnings = append(r.verdict.Warnings, artifact.Warning{Code: WarnUncommitted, Message: fmt.Sprintf(
			"version %d was synced with changes that are not in the commit %.12s; commit them, or a sync from another clone will undo them", answer.Version, a.source.Commit)})
	}
	return false, err
}

func (r *run) createProject(ctx context.Context, files *parcel, in api.PublishInput) (api.Published, error) {
	answer, id, err := r.Remote.create(ctx, "", files, in)
	if id != "" && r.Remote.Created != nil {
		if err := r.Remote.Created(id); err != nil {
			return answer, err
		}
	}
	return answer, err
}

func (r *run) record(answer api.Published) {
	v := r.verdict
	v.Audience = answer.Audience
	if v.Project, v.Outcome = answer.ID, string(answer.Status); answer.Status == api.Proposed {
		v.Proposal, v.ReviewURL = answer.Proposal, answer.ReviewURL
	} else {
		v.URL, v.Version = answer.URL, answer.Version
	}
}

func (v *version) addReview(review design.Review, diff design.Diff) error {
	for _, c := range review.Changes {
		if c.Before != nil {
			f := diff.Before[c.ID].File()
			f.Path = c.Before.Path
			v.manifest.Files = append(v.manifest.Files, f)
		}
	}
	data, err := json.Marshal(review)
	if err != nil {
		return err
	}
	v.add(design.ReviewPath, data)
	return v.check()
}
