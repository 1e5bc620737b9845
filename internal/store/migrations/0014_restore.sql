-- The sequence number that the latest restore jumped to. New documents' revisions start above it.
ALTER TABLE artifacts ADD COLUMN reset_seq BIGINT NOT NULL DEFAULT 0;
