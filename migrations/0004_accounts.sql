-- Whether a user has ever reached the judge. The tokens of those who have not can be replaced
-- without locking anyone out.
ALTER TABLE users ADD COLUMN has_signed_in INTEGER NOT NULL DEFAULT FALSE;

-- Earlier versions kept no such record, so it is inferred from every trace that a user leaves.
UPDATE users SET has_signed_in = TRUE
WHERE id IN (SELECT user_id FROM sessions)
   OR id IN (SELECT submitted_by FROM submissions)
   OR id IN (SELECT user_id FROM log);
