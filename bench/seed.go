package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/offprint-dev/offprint/api"
)

const versionsEach = 10

// seeded is a server that holds one artifact that was really published, and copies of it.
type seeded struct {
	*offprint
	// database is a postgres:// URL, or empty for SQLite.
	database string
	site     *site
	original api.Published
	copies   []string
}

// startSeeded publishes the original. It makes no copies yet.
func (l *lab) startSeeded(ctx context.Context, database string) (s *seeded, err error) {
	s = &seeded{database: database}
	var flags []string
	if database != "" {
		flags = []string{"--database", database}
	}
	if s.offprint, err = l.startOffprint(ctx, flags...); err != nil {
		return nil, err
	}
	s.site, s.original, _, err = s.publishNew(ctx, one)
	for err == nil && s.original.Version < versionsEach {
		s.original, _, err = s.publishEdit(ctx, s.site)
	}
	return s, err
}

// seed adds n copies, each with rows and packs of its own, while the server is stopped.
func (s *seeded) seed(ctx context.Context, n int) error {
	if err := s.stop(); err != nil {
		return err
	}
	db, err := s.openDatabase(s.database)
	if err != nil {
		return err
	}
	defer db.Close()
	packs, err := db.column(ctx, `SELECT name FROM packs WHERE artifact_id = $1`, s.original.ID)
	if err != nil {
		return err
	}
	s.copies = newIDs(n)
	group, seeding := errgroup.WithContext(ctx)
	group.Go(func() error { return s.copyRows(seeding, db) })
	group.Go(func() error { return s.copyPacks(seeding, packs) })
	if err := cmp.Or(group.Wait(), db.Close()); err != nil {
		return fmt.Errorf("seed: %w", err)
	}
	_, err = s.start(ctx)
	return err
}

// check has the server prove every version whole, those of the copies among them.
func (s *seeded) check(ctx context.Context) error {
	out, err := output(s.command(ctx, s.lab.dir, "admin", "check"))
	if err != nil {
		return fmt.Errorf("the copies are not whole: %w: %s", err, out)
	}
	var checked api.Checked
	if err := json.Unmarshal(out, &checked); err != nil || !checked.OK || checked.Versions <= len(s.copies)*versionsEach {
		return fmt.Errorf("the copies are not whole: %s", out)
	}
	return nil
}

func (s *seeded) copyRows(ctx context.Context, db copier) error {
	// Nothing is lost if this fails, so it goes without a journal or checks of references.
	before, after := `PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -500000`, `PRAGMA journal_mode = WAL`
	if db.postgres {
		before, after = `SET session_replication_role = replica`, `ANALYZE; CHECKPOINT`
	}
	if _, err := db.ExecContext(ctx, before); err != nil {
		return err
	}
	if err := db.list(ctx, s.copies); err != nil {
		return err
	}
	for _, table := range []struct {
		name, key string
		changed   map[string]string
	}{
		{"artifacts", "id", map[string]string{"updated_at": "o.updated_at - c.n * 1000000"}},
		{"versions", "artifact_id", nil},
		{"manifests", "artifact_id", nil},
		{"packs", "artifact_id", map[string]string{"name": "c.id || o.name"}},
		{"blobs", "artifact_id", map[string]string{"pack": "c.id || o.pack"}},
		{"events", "artifact_id", map[string]string{"body": "REPLACE(o.body, o.artifact_id, c.id)"}},
	} {
		changed := map[string]string{table.key: "c.id", "created_at": "o.created_at - c.n * 1000000"}
		maps.Copy(changed, table.changed)
		if err := db.copy(ctx, table.name, changed, table.key+" = $1", s.original.ID); err != nil {
			return err
		}
	}
	_, err := db.ExecContext(ctx, `UPDATE usage SET (artifacts, bytes) = (SELECT COUNT(*), SUM(stored) FROM artifacts WHERE owner_id = user_id); `+after)
	return err
}

// linksAFile is below every common file system's limit.
const linksAFile = 1000

// copyPacks makes hard links, so that the folder has every name and takes little room.
func (s *seeded) copyPacks(ctx context.Context, packs []string) error {
	dir := filepath.Join(s.home, "data", "packs")
	for _, pack := range packs {
		content, err := os.ReadFile(filepath.Join(dir, pack))
		if err != nil {
			return err
		}
		for ids := range slices.Chunk(s.copies, linksAFile) {
			first := filepath.Join(dir, ids[0]+pack)
			if err := cmp.Or(ctx.Err(), os.WriteFile(first, content, 0o600)); err != nil {
				return err
			}
			for _, id := range ids[1:] {
				if err := os.Link(first, filepath.Join(dir, id+pack)); err != nil {
					return err
				}
			}
		}
	}
	return nil
}
