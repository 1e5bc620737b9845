-- A deleted document keeps its row with no data, so that its revisions are not used again.
-- fields has a hash of each top-level field with its value, which both engines can search alike.
CREATE TABLE documents (
    artifact_id TEXT NOT NULL,
    collection  TEXT NOT NULL,
    id          TEXT NOT NULL,
    revision    BIGINT NOT NULL,
    size        BIGINT NOT NULL,
    user_id     TEXT NOT NULL,
    agent       BOOLEAN NOT NULL,
    created_at  BIGINT NOT NULL,
    updated_at  BIGINT NOT NULL,
    writer_id   TEXT NOT NULL,
    writer_agent BOOLEAN NOT NULL,
    fields      TEXT NOT NULL,
    data        TEXT NOT NULL
);
CREATE UNIQUE INDEX documents_by_id ON documents (artifact_id, collection, id);

-- Running totals, so that a write can be held to the limits without counting.
CREATE TABLE collections (
    artifact_id TEXT NOT NULL,
    name        TEXT NOT NULL,
    documents   BIGINT NOT NULL,
    size        BIGINT NOT NULL,
    PRIMARY KEY (artifact_id, name)
) /*sqlite: WITHOUT ROWID */;
