-- Jobs that were committed with their cause, until the queue takes them over.
CREATE TABLE outbox (
    id   TEXT PRIMARY KEY,
    kind TEXT NOT NULL,
    args TEXT NOT NULL
) /*sqlite: WITHOUT ROWID */;

-- Counted on the row that every event updates anyway, so that an event with no webhook costs no query.
ALTER TABLE artifacts ADD COLUMN webhooks BIGINT NOT NULL DEFAULT 0;

-- A webhook is a place in the event log: done_seq. due_seq is the event that
-- started its job, or 0 with no job. failures counts attempts at the next event.
CREATE TABLE webhooks (
    id          TEXT PRIMARY KEY,
    artifact_id TEXT NOT NULL REFERENCES artifacts (id),
    user_id     TEXT NOT NULL REFERENCES users (id),
    url         TEXT NOT NULL,
    secret      BYTEA NOT NULL,
    types       TEXT NOT NULL,
    done_seq    BIGINT NOT NULL,
    due_seq     BIGINT NOT NULL,
    failures    BIGINT NOT NULL,
    attempts    BIGINT NOT NULL,
    created_at  BIGINT NOT NULL
);
CREATE INDEX webhooks_by_artifact ON webhooks (artifact_id);

CREATE TABLE deliveries (
    webhook_id TEXT NOT NULL REFERENCES webhooks (id) ON DELETE CASCADE,
    number     BIGINT NOT NULL,
    id         TEXT NOT NULL,
    body       TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    PRIMARY KEY (webhook_id, number)
) /*sqlite: WITHOUT ROWID */;

CREATE INDEX notices_unread ON notices (user_id, created_at, id, artifact_id) WHERE read_at IS NULL;
