-- origin is the anchor as it was made. Where it lies in the head is worked out on reading.
-- seq is the event of the latest change, and resolved_by is null while the thread is open.
CREATE TABLE threads (
    artifact_id TEXT NOT NULL REFERENCES artifacts (id),
    number      BIGINT NOT NULL,
    id          TEXT NOT NULL,
    seq         BIGINT NOT NULL,
    version     BIGINT NOT NULL,
    origin      TEXT NOT NULL,
    resolved_by TEXT,
    PRIMARY KEY (artifact_id, number)
) /*sqlite: WITHOUT ROWID */;
CREATE UNIQUE INDEX threads_by_id ON threads (artifact_id, id);
CREATE INDEX threads_by_change ON threads (artifact_id, seq);
CREATE INDEX threads_open ON threads (artifact_id, number) WHERE resolved_by IS NULL;

-- imported_name is the author of a comment that user_id copied from another server.
CREATE TABLE comments (
    artifact_id   TEXT NOT NULL REFERENCES artifacts (id),
    thread_id     TEXT NOT NULL,
    id            TEXT NOT NULL,
    user_id       TEXT NOT NULL REFERENCES users (id),
    agent         BOOLEAN NOT NULL,
    guest         BOOLEAN NOT NULL,
    imported_name TEXT NOT NULL,
    body          TEXT NOT NULL,
    created_at    BIGINT NOT NULL,
    edited_at     BIGINT,
    PRIMARY KEY (artifact_id, thread_id, id)
);
