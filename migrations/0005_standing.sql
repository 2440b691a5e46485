-- What a student may read of a message is now decided when it is read, from its parts.
ALTER TABLE judgements DROP COLUMN student_message;
ALTER TABLE judgements ADD COLUMN summary TEXT; -- model::Summary

-- What the verdict rests on, by which staleness is decided without reading every run.
ALTER TABLE judgements ADD COLUMN basis TEXT; -- model::Basis

-- Both follow from the runs. The daemon fills them in for earlier judgements before it serves.
CREATE INDEX judgements_without_basis ON judgements (submission_id) WHERE basis IS NULL;
