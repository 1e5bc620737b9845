-- Each asset is a whole pack, which is not in blobs: no version can come to need
-- its bytes, so deleting it frees them. seq is that of the upload's event.
CREATE TABLE assets (
    artifact_id TEXT NOT NULL REFERENCES artifacts (id),
    id          TEXT NOT NULL,
    seq         BIGINT NOT NULL,
    name        TEXT NOT NULL,
    size        BIGINT NOT NULL,
    media_type  TEXT NOT NULL,
    digest      BYTEA NOT NULL,
    pack        TEXT NOT NULL,
    user_id     TEXT NOT NULL REFERENCES users (id),
    agent       BOOLEAN NOT NULL,
    created_at  BIGINT NOT NULL,
    PRIMARY KEY (artifact_id, id)
) /*sqlite: WITHOUT ROWID */;
CREATE INDEX assets_by_seq ON assets (artifact_id, seq);

-- A running total, so that an upload costs the same however many came before.
CREATE TABLE asset_usage (
    artifact_id TEXT PRIMARY KEY REFERENCES artifacts (id),
    files       BIGINT NOT NULL,
    bytes       BIGINT NOT NULL
) /*sqlite: WITHOUT ROWID */;
