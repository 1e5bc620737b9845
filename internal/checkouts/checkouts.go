// Package checkouts keeps what a home knows of the repos that it syncs: the
// project that each belongs to on a server, and where its user has agreed to upload it.
// None of this is in the repo, where anyone who can commit could set it.
package checkouts

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/home"
)

// NewProject stands for the project that a checkout's first sync will make.
const NewProject = "new"

// Record is what is known of one folder on one server.
type Record struct {
	// Project is the one that the folder was last synced to or attached to.
	Project string `json:"project,omitempty"`
	// Package is what that sync took in place of the folder's own.
	Package string `json:"package,omitempty"`
	// Consent lists the projects that the folder may be uploaded to.
	Consent []string `json:"consent"`
}

// Allows reports whether the folder may be uploaded to a project.
func (r *Record) Allows(project string) bool { return slices.Contains(r.Consent, project) }

// Allow records consent.
func (r *Record) Allow(project string) {
	if !r.Allows(project) {
		r.Consent = append(r.Consent, project)
	}
}

// Created spends consent to a new project on the one that has been made.
func (r *Record) Created(project string) {
	if i := slices.Index(r.Consent, NewProject); i >= 0 {
		r.Consent[i] = project
	}
}

// Checkout is one folder, as a home knows it on one server.
type Checkout struct {
	home home.Home
	// name is the folder's file, which holds a Record for each server.
	name, server string
}

// Open names the checkout at dir, which must exist. server is a stable key.
func Open(h home.Home, server, dir string) (*Checkout, error) {
	dir, err := filepath.Abs(dir)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return nil, err
	}
	return &Checkout{home.Home(h.Path("checkouts")), artifact.DeriveID(dir), server}, nil
}

// Memory is the file in which a sync of one package keeps the project that it made.
func (c *Checkout) Memory(pkg string) string {
	return c.home.Path(c.name + "-" + artifact.DeriveID(c.server, pkg) + ".json")
}

// Read returns the record, which is empty for a folder that is not known.
func (c *Checkout) Read() (Record, error) {
	records, err := c.readAll()
	return records[c.server], err
}

// Update changes the record.
func (c *Checkout) Update(ctx context.Context, change func(*Record)) error {
	return c.updateAll(ctx, func(records map[string]Record) {
		r := records[c.server]
		change(&r)
		records[c.server] = r
	})
}

// Revoke withdraws the folder's consent on every server, so that none is missed for not being the configured one.
func (c *Checkout) Revoke(ctx context.Context) error {
	return c.updateAll(ctx, func(records map[string]Record) {
		for server, r := range records {
			r.Consent = nil
			records[server] = r
		}
	})
}

func (c *Checkout) readAll() (map[string]Record, error) {
	var records map[string]Record
	file := c.home.Path(c.name + ".json")
	data, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return map[string]Record{}, nil
	}
	if err != nil || json.Unmarshal(data, &records) != nil || records == nil {
		return nil, artifact.Errorf(artifact.CodeCorrupt, "cannot read what is remembered about this checkout in %q", file).
			WithHint("Delete that file. You will be asked for consent again.")
	}
	return records, nil
}

func (c *Checkout) updateAll(ctx context.Context, change func(map[string]Record)) error {
	if err := c.home.Create(); err != nil {
		return err
	}
	lock := flock.New(c.home.Path(c.name + ".lock"))
	if _, err := lock.TryLockContext(ctx, 5*time.Millisecond); err != nil {
		return err
	}
	defer lock.Close()
	records, err := c.readAll()
	if err != nil {
		return err
	}
	change(records)
	data, _ := json.Marshal(records) // strings always encode
	return c.home.Write(c.name+".json", data)
}
