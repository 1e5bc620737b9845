-- A pack with dead_at may be deleted from storage. One with no artifact was an
-- abandoned upload, and its row stays so that a late commit cannot name it.
CREATE TABLE packs_next (
    name        TEXT PRIMARY KEY,
    artifact_id TEXT REFERENCES artifacts (id),
    size        BIGINT NOT NULL,
    created_at  BIGINT NOT NULL,
    dead_at     BIGINT
) /*sqlite: WITHOUT ROWID */;
INSERT INTO packs_next (name, artifact_id, size, created_at) SELECT name, artifact_id, size, created_at FROM packs;
DROP TABLE packs;
ALTER TABLE packs_next RENAME TO packs;
CREATE INDEX packs_by_artifact ON packs (artifact_id);

-- An erased artifact keeps a blank row, so that its id is never used again.
ALTER TABLE artifacts ADD COLUMN erased_at BIGINT;
CREATE INDEX artifacts_deleted ON artifacts (owner_id, deleted_at, id) WHERE deleted_at IS NOT NULL AND erased_at IS NULL;
CREATE INDEX notices_by_artifact ON notices (artifact_id);

-- Copies that were found corrupt. A row counts only while blobs points at its
-- pack, which is empty for a digest that blobs lacks.
CREATE TABLE damage (
    artifact_id TEXT NOT NULL REFERENCES artifacts (id),
    digest      BYTEA NOT NULL,
    pack        TEXT NOT NULL,
    PRIMARY KEY (artifact_id, digest, pack)
) /*sqlite: WITHOUT ROWID */;
