-- Proposal N's manifest, author and time are in versions, under the number -N.
CREATE TABLE proposals (
    artifact_id TEXT NOT NULL REFERENCES artifacts (id),
    number      BIGINT NOT NULL,
    git_commit  TEXT NOT NULL,
    branch      TEXT NOT NULL,
    PRIMARY KEY (artifact_id, number)
) /*sqlite: WITHOUT ROWID */;
CREATE INDEX proposals_by_branch ON proposals (artifact_id, branch, number);

-- Commits are kept out of manifests, so that one which changes nothing makes no version.
CREATE TABLE syncs (
    artifact_id TEXT NOT NULL REFERENCES artifacts (id),
    number      BIGINT NOT NULL,
    version     BIGINT NOT NULL,
    git_commit  TEXT NOT NULL,
    branch      TEXT NOT NULL,
    is_default  BOOLEAN NOT NULL,
    created_at  BIGINT NOT NULL,
    PRIMARY KEY (artifact_id, number)
) /*sqlite: WITHOUT ROWID */;

-- seq is that of the grade's event, and so orders one shot's grades.
CREATE TABLE grades (
    artifact_id TEXT NOT NULL REFERENCES artifacts (id),
    shot        TEXT NOT NULL,
    seq         BIGINT NOT NULL,
    subject     TEXT NOT NULL,
    accepted    BOOLEAN NOT NULL,
    note        TEXT NOT NULL,
    user_id     TEXT NOT NULL REFERENCES users (id),
    agent       BOOLEAN NOT NULL,
    created_at  BIGINT NOT NULL
);
CREATE INDEX grades_by_shot ON grades (artifact_id, shot, seq);
