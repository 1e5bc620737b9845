package pipeline

import (
	"context"
	"crypto/rand"
	"os"
	"path/filepath"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/design"
	"github.com/offprint-dev/offprint/design/config"
)

// memory is what the user's home knows of a checkout on one server.
type memory struct {
	Project string `json:"project,omitempty"`
	// Key is written before a project is created, so that a lost answer makes no twin.
	Key string `json:"key,omitempty"`
	// Name is what Create was given for that key.
	Name string `json:"name,omitempty"`
}

// ProjectID is the checkout's project, or "" if it has none yet. It makes no request.
func (r *Remote) ProjectID() string {
	if r.Project != "" {
		return r.Project
	}
	m, _ := load[memory](r.Memory)
	return m.Project
}

func (r *Remote) remember(m memory) error {
	if err := os.MkdirAll(filepath.Dir(r.Memory), 0o700); err != nil {
		return err
	}
	return save(r.Memory, m)
}

// create publishes a new project. It gives the id also when an earlier try,
// whose answer was lost, turns out to have made it with other content.
func (r *Remote) create(ctx context.Context, name string, files *parcel, in api.PublishInput) (answer api.Published, id string, err error) {
	m, _ := load[memory](r.Memory)
	retry := m.Key != "" && m.Name == name
	if !retry {
		m.Key, m.Name = rand.Text(), name
		if err := r.remember(m); err != nil {
			return answer, "", err
		}
	}
	in.Key = m.Key
	answer, err = files.send(ctx, r.Client, in)
	switch {
	case err == nil:
		return answer, answer.ID, r.remember(memory{Project: answer.ID})
	case artifact.AsError(err).Overtaken != nil:
		id = artifact.AsError(err).Overtaken.Artifact
		if err := r.remember(memory{Project: id}); err != nil {
			return answer, id, err
		}
	case retry && artifact.Is(err, artifact.CodeNotFound):
		// That try's project has been deleted since, and its key is spent.
		if err := r.remember(memory{Project: m.Project}); err != nil {
			return answer, "", err
		}
		return r.create(ctx, name, files, in)
	}
	return answer, id, err
}

func emptyProject(title string) *version {
	v := &version{manifest: &artifact.Manifest{Entry: design.ReadmePath, Title: title}, files: design.Files{}}
	v.add(design.ReadmePath, []byte("Nothing has been synced to this project yet. Run `designsync sync` in its repo.\n"))
	return v
}

// Create makes an empty project, and writes its URL to the config.
func Create(ctx context.Context, dir string, r *Remote, name string) (api.Artifact, error) {
	title := artifact.CleanTitle(name)
	if title == "" {
		return api.Artifact{}, artifact.Errorf(artifact.CodeUsage, "a project needs a name")
	}
	return attach(ctx, dir, func() (api.Artifact, error) {
		empty := emptyProject(title)
		answer, id, err := r.create(ctx, title, newParcel(empty), api.PublishInput{Manifest: empty.manifest})
		if err != nil && id != "" {
			return describe(ctx, r.Client, api.VersionInput{Target: api.Target{Artifact: id}})
		}
		return answer.Artifact, err
	})
}

// Import attaches the checkout to the project with the id, by writing its URL to the config.
func Import(ctx context.Context, dir string, r *Remote, id string) (api.Artifact, error) {
	return attach(ctx, dir, func() (api.Artifact, error) {
		return describe(ctx, r.Client, api.VersionInput{Target: api.Target{Artifact: id}})
	})
}

// attach reads the config first, so that no project is made for one that cannot take its URL.
func attach(ctx context.Context, dir string, find func() (api.Artifact, error)) (project api.Artifact, err error) {
	if dir, err = realFolder(dir); err != nil {
		return project, err
	}
	unlock, err := lock(ctx, dir)
	if err != nil {
		return project, err
	}
	defer unlock()
	c, err := config.Load(dir)
	if err != nil {
		return project, err
	}
	if project, err = find(); err != nil {
		return project, err
	}
	c.Project = project.URL
	return project, c.Save(dir)
}
