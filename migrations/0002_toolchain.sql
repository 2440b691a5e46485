-- The version of the compiler or interpreter. NULL for an executable, and where it is not known.
ALTER TABLE judgements ADD COLUMN toolchain TEXT;

-- The time limit after the language's time factor, by which a change of that factor is noticed.
-- NULL where it is not known, and then the runs themselves are looked at.
ALTER TABLE judgements ADD COLUMN time_limit_ms INTEGER;

UPDATE judgements SET time_limit_ms = (
    SELECT iif(min(time_ms) = max(time_ms), min(time_ms), NULL)
    FROM (SELECT r.run ->> '$.limits.time_ms' AS time_ms
          FROM json_each(judgements.runs) used
          CROSS JOIN runs r ON r.submission_id = judgements.submission_id AND r.number = used.value ->> 1)
);
