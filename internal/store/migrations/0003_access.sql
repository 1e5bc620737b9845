ALTER TABLE users ADD COLUMN kind TEXT NOT NULL DEFAULT 'person';
ALTER TABLE users ADD COLUMN disabled_at BIGINT;

ALTER TABLE credentials ADD COLUMN scope TEXT NOT NULL DEFAULT 'full';

-- audience sums up the other two and the grants, so that a list needs no more queries.
ALTER TABLE artifacts ADD COLUMN audience TEXT NOT NULL DEFAULT 'private';
ALTER TABLE artifacts ADD COLUMN everyone_role TEXT NOT NULL DEFAULT '';
ALTER TABLE artifacts ADD COLUMN open_history BOOLEAN NOT NULL DEFAULT FALSE;

-- A user's role by name (link_id is empty), or by having opened a secret link.
-- updated_at follows the artifact's, so that what is shared with a user can be listed from one index.
CREATE TABLE grants (
    artifact_id TEXT NOT NULL REFERENCES artifacts (id),
    user_id     TEXT NOT NULL REFERENCES users (id),
    link_id     TEXT NOT NULL,
    role        TEXT NOT NULL,
    expires_at  BIGINT,
    updated_at  BIGINT NOT NULL,
    PRIMARY KEY (artifact_id, user_id, link_id)
) /*sqlite: WITHOUT ROWID */;
CREATE INDEX grants_by_user ON grants (user_id, updated_at, artifact_id);

-- What a user's inbox holds. subject is a thread's or a decision's id.
CREATE TABLE notices (
    id          TEXT PRIMARY KEY,
    user_id     TEXT NOT NULL REFERENCES users (id),
    kind        TEXT NOT NULL,
    artifact_id TEXT NOT NULL REFERENCES artifacts (id),
    subject     TEXT NOT NULL,
    actor_id    TEXT NOT NULL REFERENCES users (id),
    agent       BOOLEAN NOT NULL,
    created_at  BIGINT NOT NULL,
    read_at     BIGINT
);
CREATE INDEX notices_by_user ON notices (user_id, created_at, id);
