-- Who made each revision, and by which of the log's actions. Both are NULL if that is not known.
ALTER TABLE revisions ADD COLUMN user_id INTEGER REFERENCES users;
ALTER TABLE revisions ADD COLUMN action TEXT;

-- An earlier revision was stored together with its entry in the log, so their times agree. Where
-- several entries share that second, only what they have in common is known.
UPDATE revisions SET user_id = entry.user_id, action = entry.action
FROM (
    SELECT p.id AS problem_id, l.at,
        iif(min(l.user_id) = max(l.user_id), min(l.user_id), NULL) AS user_id,
        iif(min(l.action) = max(l.action), min(l.action), NULL) AS action
    FROM log l JOIN problems p ON p.slug = l.subject
    WHERE l.action IN ('problem add', 'problem set', 'test add', 'test add --replace', 'test remove')
    GROUP BY p.id, l.at
) AS entry
WHERE entry.problem_id = revisions.problem_id AND entry.at = revisions.created_at;

-- The problem's revision when a rejudge began, and the dry run that it applies, if any.
ALTER TABLE rejudges ADD COLUMN revision INTEGER;
ALTER TABLE rejudges ADD COLUMN preview_id INTEGER REFERENCES rejudges;
