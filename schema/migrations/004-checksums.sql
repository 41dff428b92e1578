-- From this format on, every page of the file ends with a checksum: see server/store/pages.h.

-- A series with no job is trash, and so is a blob that has bytes and no role. Both are deleted in small steps.
CREATE TABLE new_series (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    job INTEGER REFERENCES jobs ON DELETE SET NULL,
    name TEXT NOT NULL,
    rows INTEGER NOT NULL,
    columns TEXT NOT NULL, -- JSON: [{"name", "type"}]
    UNIQUE (job, name)
) STRICT;

INSERT INTO new_series SELECT id, job, name, rows, columns FROM series;
DROP TABLE series;
ALTER TABLE new_series RENAME TO series;

ALTER TABLE jobs ADD COLUMN by_admin INTEGER NOT NULL DEFAULT 0; -- then its priority passes other owners' jobs
ALTER TABLE jobs ADD COLUMN spec_bytes INTEGER NOT NULL DEFAULT 0;
ALTER TABLE jobs ADD COLUMN result_bytes INTEGER NOT NULL DEFAULT 0;

UPDATE jobs SET
    spec_bytes = (SELECT length(spec) FROM specs WHERE job = number),
    result_bytes =
        (SELECT coalesce(sum(length(data)), 0) FROM series JOIN chunks ON series = series.id WHERE job = number) +
        (SELECT coalesce(sum(bytes), 0) FROM blobs WHERE job = number AND role = 'artifact');

-- The key that hides the numbers in a list's cursors.
CREATE TABLE secrets (cursor_key BLOB NOT NULL) STRICT;
INSERT INTO secrets VALUES (randomblob(16));
