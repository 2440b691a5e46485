-- Whatever is searched or sorted on is a column. Whatever is only read whole is a JSON document,
-- described by the Rust type named beside it. Times are seconds since 1970, UTC.

-- "JUDG", by which the daemon knows a database for its own.
PRAGMA application_id = 0x4A554447;

-- A file's row appears only once all its chunks are stored.
CREATE TABLE blobs (
    hash BLOB PRIMARY KEY, -- BLAKE3
    size INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE chunks (
    hash   BLOB NOT NULL,
    number INTEGER NOT NULL,
    data   BLOB NOT NULL, -- a zstd frame of at most 1 MiB of the file
    PRIMARY KEY (hash, number)
) STRICT;

CREATE TABLE users (
    id         INTEGER PRIMARY KEY,
    name       TEXT NOT NULL UNIQUE COLLATE NOCASE,
    role       TEXT NOT NULL,
    enabled    INTEGER NOT NULL,
    full_name  TEXT,
    email      TEXT,
    student_id TEXT,
    token_hash BLOB UNIQUE
) STRICT;

CREATE TABLE sessions (
    hash       BLOB PRIMARY KEY,
    user_id    INTEGER NOT NULL REFERENCES users,
    is_link    INTEGER NOT NULL, -- good only for starting one session
    expires_at INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

CREATE INDEX sessions_by_user ON sessions (user_id, is_link, expires_at);

CREATE TRIGGER sign_out AFTER UPDATE ON users
WHEN NOT new.enabled OR new.token_hash IS NOT old.token_hash
BEGIN
    DELETE FROM sessions WHERE user_id = new.id;
END;

CREATE TABLE problems (
    id       INTEGER PRIMARY KEY,
    slug     TEXT NOT NULL UNIQUE,
    revision INTEGER NOT NULL,
    visible  INTEGER NOT NULL,
    opens_at INTEGER,
    due_at   INTEGER,
    feedback TEXT NOT NULL,
    reveal   INTEGER NOT NULL,
    retired  INTEGER NOT NULL DEFAULT FALSE
) STRICT;

CREATE TABLE revisions (
    problem_id INTEGER NOT NULL REFERENCES problems,
    number     INTEGER NOT NULL,
    created_at INTEGER NOT NULL, -- for the record
    spec       TEXT NOT NULL, -- model::Spec
    PRIMARY KEY (problem_id, number)
) STRICT;

CREATE TABLE submissions (
    id           INTEGER PRIMARY KEY,
    problem_id   INTEGER NOT NULL REFERENCES problems,
    user_id      INTEGER NOT NULL REFERENCES users,
    submitted_by INTEGER NOT NULL REFERENCES users,
    submitted_at INTEGER NOT NULL,
    file_name    TEXT NOT NULL,
    file_hash    BLOB NOT NULL REFERENCES blobs,
    language     TEXT NOT NULL,
    trial        INTEGER NOT NULL,
    request_id   TEXT, -- chosen by the sender, so that a retried upload is known
    reuse_from   INTEGER NOT NULL DEFAULT 0, -- runs before this number predate a full rejudge
    verdict      TEXT -- that of the latest judgement, copied for the indexes. NULL while queued
) STRICT;

-- Each combination of the history's filters has an index that ends in the order it is shown in.
CREATE INDEX submissions_by_time ON submissions (submitted_at);
CREATE INDEX submissions_by_user ON submissions (user_id, submitted_at);
CREATE INDEX submissions_by_user_problem ON submissions (user_id, problem_id, submitted_at);
CREATE INDEX submissions_by_user_verdict ON submissions (user_id, verdict, submitted_at);
CREATE INDEX submissions_by_user_problem_verdict
    ON submissions (user_id, problem_id, verdict, submitted_at);
CREATE INDEX submissions_by_problem ON submissions (problem_id, submitted_at);
CREATE INDEX submissions_by_verdict ON submissions (verdict, submitted_at);
CREATE INDEX submissions_by_problem_verdict ON submissions (problem_id, verdict, submitted_at);

CREATE UNIQUE INDEX submissions_by_request ON submissions (submitted_by, request_id)
    WHERE request_id IS NOT NULL;

CREATE TABLE runs (
    submission_id INTEGER NOT NULL REFERENCES submissions,
    number        INTEGER NOT NULL, -- from 0 within the submission
    run           TEXT NOT NULL,    -- model::Run
    PRIMARY KEY (submission_id, number)
) STRICT, WITHOUT ROWID;

CREATE TABLE judgements (
    id              INTEGER PRIMARY KEY,
    submission_id   INTEGER NOT NULL REFERENCES submissions,
    revision        INTEGER NOT NULL,
    judged_at       INTEGER NOT NULL,
    verdict         TEXT NOT NULL,
    score           REAL NOT NULL,
    cpu_us          INTEGER,
    memory_kib      INTEGER,
    message         TEXT NOT NULL,
    student_message TEXT NOT NULL, -- the message, without what a student may not know
    groups          TEXT NOT NULL, -- [model::GroupResult, ...]
    worker          TEXT NOT NULL,
    layers          TEXT NOT NULL, -- of the sandbox, separated by spaces
    runs            TEXT NOT NULL  -- [[position of a test in the revision, number of its run], ...]
) STRICT;

CREATE INDEX judgements_by_submission ON judgements (submission_id);

CREATE TABLE rejudges (
    id         INTEGER PRIMARY KEY,
    problem_id INTEGER NOT NULL REFERENCES problems,
    dry_run    INTEGER NOT NULL,
    is_full    INTEGER NOT NULL,
    state      TEXT NOT NULL CHECK (state IN ('running', 'done', 'cancelled'))
) STRICT;

CREATE TABLE rejudge_items (
    rejudge_id    INTEGER NOT NULL REFERENCES rejudges,
    submission_id INTEGER NOT NULL REFERENCES submissions,
    outcome       TEXT CHECK (outcome IN ('stood', 'failed', 'graded')), -- NULL until its turn
    runs_executed INTEGER,
    runs_reused   INTEGER,
    from_verdict  TEXT,
    from_score    REAL,
    to_verdict    TEXT,
    to_score      REAL,
    PRIMARY KEY (rejudge_id, submission_id)
) STRICT, WITHOUT ROWID;

CREATE TABLE extensions (
    problem_id INTEGER NOT NULL REFERENCES problems,
    user_id    INTEGER NOT NULL REFERENCES users,
    due_at     INTEGER NOT NULL,
    PRIMARY KEY (problem_id, user_id)
) STRICT, WITHOUT ROWID;

CREATE TABLE overrides (
    problem_id INTEGER NOT NULL REFERENCES problems,
    user_id    INTEGER NOT NULL REFERENCES users,
    score      REAL NOT NULL,
    reason     TEXT NOT NULL,
    PRIMARY KEY (problem_id, user_id)
) STRICT, WITHOUT ROWID;

CREATE TABLE log (
    id      INTEGER PRIMARY KEY,
    at      INTEGER NOT NULL,
    user_id INTEGER NOT NULL REFERENCES users,
    action  TEXT NOT NULL,
    subject TEXT NOT NULL,
    detail  TEXT NOT NULL
) STRICT;
