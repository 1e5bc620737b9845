-- Times are microseconds since 1970. Both engines run this text; a comment
-- that starts "sqlite:" holds words for SQLite alone.

CREATE TABLE settings (
    name  TEXT PRIMARY KEY,
    value TEXT NOT NULL
);

CREATE TABLE users (
    id         TEXT PRIMARY KEY,
    name       TEXT NOT NULL,
    name_key   TEXT NOT NULL UNIQUE,
    admin      BOOLEAN NOT NULL,
    created_at BIGINT NOT NULL
);

-- Bearer tokens and browser sign-ins. Only the hash of a secret is kept.
CREATE TABLE credentials (
    id         TEXT PRIMARY KEY,
    user_id    TEXT NOT NULL REFERENCES users (id),
    kind       TEXT NOT NULL,
    hash       BYTEA NOT NULL UNIQUE,
    label      TEXT NOT NULL,
    agent      BOOLEAN NOT NULL,
    created_at BIGINT NOT NULL,
    expires_at BIGINT,
    revoked_at BIGINT
);
CREATE INDEX credentials_by_user ON credentials (user_id, created_at);

CREATE TABLE artifacts (
    id         TEXT PRIMARY KEY,
    kind       TEXT NOT NULL,
    owner_id   TEXT NOT NULL REFERENCES users (id),
    name       TEXT NOT NULL,
    title      TEXT NOT NULL,
    search     TEXT NOT NULL,
    head       BIGINT NOT NULL,
    seq        BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    updated_at BIGINT NOT NULL,
    deleted_at BIGINT
) /*sqlite: WITHOUT ROWID */;
CREATE UNIQUE INDEX artifacts_by_name ON artifacts (owner_id, name) WHERE name <> '' AND deleted_at IS NULL;
CREATE INDEX artifacts_by_update ON artifacts (owner_id, updated_at, id) WHERE deleted_at IS NULL;

CREATE TABLE versions (
    artifact_id   TEXT NOT NULL REFERENCES artifacts (id),
    number        BIGINT NOT NULL,
    digest        BYTEA NOT NULL,
    title         TEXT NOT NULL,
    files         BIGINT NOT NULL,
    size          BIGINT NOT NULL,
    note          TEXT NOT NULL,
    user_id       TEXT NOT NULL REFERENCES users (id),
    credential_id TEXT NOT NULL,
    agent         BOOLEAN NOT NULL,
    created_at    BIGINT NOT NULL,
    PRIMARY KEY (artifact_id, number)
) /*sqlite: WITHOUT ROWID */;

-- Apart from versions, so that listing a history reads none, and a rollback copies none.
CREATE TABLE manifests (
    artifact_id TEXT NOT NULL REFERENCES artifacts (id),
    digest      BYTEA NOT NULL,
    body        BYTEA NOT NULL,
    PRIMARY KEY (artifact_id, digest)
);

CREATE TABLE packs (
    name        TEXT PRIMARY KEY,
    artifact_id TEXT NOT NULL REFERENCES artifacts (id),
    size        BIGINT NOT NULL,
    created_at  BIGINT NOT NULL
) /*sqlite: WITHOUT ROWID */;

-- Keyed by artifact, so that no one can learn what another has stored.
CREATE TABLE blobs (
    artifact_id TEXT NOT NULL,
    digest      BYTEA NOT NULL,
    pack        TEXT NOT NULL,
    start       BIGINT NOT NULL,
    size        BIGINT NOT NULL,
    PRIMARY KEY (artifact_id, digest)
) /*sqlite: WITHOUT ROWID */;

CREATE TABLE events (
    artifact_id TEXT NOT NULL REFERENCES artifacts (id),
    seq         BIGINT NOT NULL,
    body        TEXT NOT NULL,
    PRIMARY KEY (artifact_id, seq)
) /*sqlite: WITHOUT ROWID */;
