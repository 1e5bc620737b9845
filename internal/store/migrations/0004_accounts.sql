-- The latest expiry of whatever is made with a credential. A token's is its own;
-- a browser's sign-in has that of the token that it came from, if any.
ALTER TABLE credentials ADD COLUMN ceiling_at BIGINT;

-- Who a user is at an OpenID Connect provider.
CREATE TABLE identities (
    issuer  TEXT NOT NULL,
    subject TEXT NOT NULL,
    user_id TEXT NOT NULL REFERENCES users (id),
    PRIMARY KEY (issuer, subject)
) /*sqlite: WITHOUT ROWID */;
