-- A revision is now stored either whole, or as its difference from an earlier revision.
CREATE TABLE new_revisions (
    problem_id INTEGER NOT NULL REFERENCES problems,
    number     INTEGER NOT NULL,
    created_at INTEGER NOT NULL,
    user_id    INTEGER REFERENCES users,
    action     TEXT,
    base       INTEGER CHECK (base < number), -- the revision that `delta` applies to
    delta      BLOB, -- a zstd frame of the JSON, with the base's JSON as its prefix
    spec       TEXT, -- model::Spec
    PRIMARY KEY (problem_id, number),
    CHECK ((base IS NULL) = (delta IS NULL) AND (spec IS NULL) <> (delta IS NULL))
) STRICT;

INSERT INTO new_revisions (problem_id, number, created_at, user_id, action, spec)
SELECT problem_id, number, created_at, user_id, action, spec FROM revisions;
DROP TABLE revisions;
ALTER TABLE new_revisions RENAME TO revisions;

-- Files that are stored in whole or in part, and that no revision or submission refers to. They
-- belong to a change that is still being stored, or to one that was interrupted.
CREATE TABLE unused_blobs (hash BLOB PRIMARY KEY) STRICT, WITHOUT ROWID;

-- Without this, deleting a file would read every submission to check the foreign key.
CREATE INDEX submissions_by_file ON submissions (file_hash);

-- Earlier versions kept no such list. Any text in a revision that could be a hash keeps its file.
INSERT INTO unused_blobs
SELECT hash FROM chunks
EXCEPT SELECT file_hash FROM submissions
EXCEPT SELECT unhex(atom) FROM revisions, json_tree(spec) WHERE length(atom) = 64;
