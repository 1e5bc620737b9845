-- Secret links. Only the hash of a secret is kept, and a row goes when its link expires.
CREATE TABLE links (
    id          TEXT PRIMARY KEY,
    artifact_id TEXT NOT NULL REFERENCES artifacts (id),
    hash        BYTEA NOT NULL UNIQUE,
    role        TEXT NOT NULL,
    created_at  BIGINT NOT NULL,
    expires_at  BIGINT
);
CREATE INDEX links_by_artifact ON links (artifact_id, created_at);
CREATE INDEX links_by_expiry ON links (expires_at) WHERE expires_at IS NOT NULL;

CREATE INDEX grants_by_link ON grants (artifact_id, link_id);

CREATE TABLE access_requests (
    artifact_id TEXT NOT NULL REFERENCES artifacts (id),
    user_id     TEXT NOT NULL REFERENCES users (id),
    role        TEXT NOT NULL,
    created_at  BIGINT NOT NULL,
    PRIMARY KEY (artifact_id, user_id)
) /*sqlite: WITHOUT ROWID */;

CREATE INDEX artifacts_for_everyone ON artifacts (updated_at, id, owner_id) WHERE everyone_role <> '' AND deleted_at IS NULL;
