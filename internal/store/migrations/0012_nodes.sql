-- What nodes share for seconds or minutes. None of it needs to outlive them.

-- The job queues that are running, on Postgres. seen_at is by the database's clock.
CREATE TABLE queue_nodes (
    id      TEXT PRIMARY KEY,
    seen_at BIGINT NOT NULL
);

-- The device flow's requests. approver is NULL until one is answered, and empty if it was denied.
CREATE TABLE logins (
    code       TEXT PRIMARY KEY,
    hash       BYTEA NOT NULL,
    request    TEXT NOT NULL,
    approver   TEXT,
    expires_at BIGINT NOT NULL
);
CREATE INDEX logins_by_expiry ON logins (expires_at);

CREATE TABLE presence (
    artifact_id TEXT NOT NULL,
    user_id     TEXT NOT NULL,
    editor      TEXT NOT NULL,
    expires_at  BIGINT NOT NULL,
    PRIMARY KEY (artifact_id, user_id)
);

-- Unsaved text that is being previewed, on Postgres.
CREATE TABLE drafts (
    user_id     TEXT NOT NULL,
    artifact_id TEXT NOT NULL,
    digest      BYTEA NOT NULL,
    body        BYTEA NOT NULL,
    expires_at  BIGINT NOT NULL,
    PRIMARY KEY (artifact_id, digest, user_id)
);
