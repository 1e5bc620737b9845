package store

import (
	"context"
	"database/sql"
	"errors"
)

// BlobStore says where the packs were last found, or is empty if that was never recorded.
func (s *Store) BlobStore(ctx context.Context) (string, error) {
	where, err := one(ctx, s.reader, scanValue[string], `SELECT value FROM settings WHERE name = 'blobs'`)
	if errors.Is(err, ErrNotFound) {
		return "", nil
	}
	return where, err
}

// SetBlobStore records where the packs are.
func (s *Store) SetBlobStore(ctx context.Context, where string) error {
	return s.write(ctx, func(ctx context.Context, tx *tx) error {
		_, err := exec(ctx, tx, `INSERT INTO settings (name, value) VALUES ('blobs', $1)
			ON CONFLICT (name) DO UPDATE SET value = excluded.value`, where)
		return err
	})
}

// NeededPacks returns the size of each pack that holds a file or an asset.
func (s *Store) NeededPacks(ctx context.Context) (map[string]int64, error) {
	packs, err := all(ctx, s.reader, func(rows *sql.Rows) (p Pack, err error) {
		err = rows.Scan(&p.Name, &p.Size)
		return p, err
	}, `SELECT name, size FROM packs WHERE name IN (SELECT pack FROM blobs UNION SELECT pack FROM assets)`)
	sizes := make(map[string]int64, len(packs))
	for _, p := range packs {
		sizes[p.Name] = p.Size
	}
	return sizes, err
}
