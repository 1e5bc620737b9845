-- A decision itself is in a page's source. Its latest answer holds until it is
-- reopened, and only for the wording that it was given to.
CREATE TABLE answers (
    artifact_id    TEXT NOT NULL REFERENCES artifacts (id),
    decision       TEXT NOT NULL,
    seq            BIGINT NOT NULL,
    version        BIGINT NOT NULL,
    wording        TEXT NOT NULL,
    choices        TEXT NOT NULL,
    note           TEXT NOT NULL,
    user_id        TEXT NOT NULL REFERENCES users (id),
    created_at     BIGINT NOT NULL,
    reopened_by    TEXT,
    reopened_at    BIGINT,
    PRIMARY KEY (artifact_id, decision, seq)
);

-- The wording that each person was last told is open, so that no one is told twice.
CREATE TABLE askings (
    artifact_id TEXT NOT NULL REFERENCES artifacts (id),
    decision    TEXT NOT NULL,
    user_id     TEXT NOT NULL REFERENCES users (id),
    wording     TEXT NOT NULL,
    PRIMARY KEY (artifact_id, decision, user_id)
) /*sqlite: WITHOUT ROWID */;
