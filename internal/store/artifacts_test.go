package store

import (
	"context"
	"fmt"
	"path/filepath"
	"testing"
)

// BenchmarkFirstPage lists from 100,000 artifacts that reach one user by each route.
func BenchmarkFirstPage(b *testing.B) {
	s, err := OpenSQLite(b.Context(), filepath.Join(b.TempDir(), "db"))
	if err != nil {
		b.Fatal(err)
	}
	defer s.Close()
	err = s.write(b.Context(), func(ctx context.Context, tx *tx) error {
		return execEach(ctx, tx,
			step{true, `INSERT INTO users (id, name, name_key, admin, created_at) VALUES ('a', 'a', 'a', FALSE, 1), ('b', 'b', 'b', FALSE, 1)`, nil},
			step{true, `WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 100000)
				INSERT INTO artifacts (id, kind, owner_id, name, title, search, head, seq, created_at, updated_at, everyone_role)
				SELECT i, 'page', 'a', '', 'T', 't', 1, 1, i, i, IIF(i % 2, 'viewer', '') FROM n`, nil},
			step{true, `INSERT INTO grants (artifact_id, user_id, link_id, role, updated_at) SELECT id, 'b', '', 'viewer', updated_at FROM artifacts`, nil})
	})
	if err != nil {
		b.Fatal(err)
	}
	for _, user := range []string{"a", "b"} {
		b.Run(fmt.Sprint("owner=", user == "a"), func(b *testing.B) {
			for b.Loop() {
				page, err := s.Artifacts(b.Context(), ArtifactFilter{User: user, Owned: true, Granted: true, ForEveryone: true, Limit: 100})
				if err != nil || len(page) != 100 || page[99].ID != "99901" {
					b.Fatal(len(page), err)
				}
			}
		})
	}
}
