-- Times are milliseconds since 1970. Columns marked JSON hold it as text.

CREATE TABLE jobs (
    number INTEGER PRIMARY KEY AUTOINCREMENT, -- the order of submission
    id TEXT NOT NULL UNIQUE,
    owner TEXT NOT NULL,
    kind TEXT NOT NULL,
    name TEXT,
    state TEXT NOT NULL DEFAULT 'queued'
        CHECK (state IN ('queued', 'running', 'succeeded', 'failed', 'cancelled')),
    progress REAL NOT NULL DEFAULT 0,
    created_at INTEGER NOT NULL,
    started_at INTEGER,
    finished_at INTEGER,
    error TEXT,                           -- JSON
    tables TEXT NOT NULL,                 -- JSON
    devices TEXT NOT NULL DEFAULT '[]',   -- JSON
    provenance TEXT,                      -- JSON

    idempotency_key TEXT,
    fingerprint TEXT NOT NULL,            -- of the spec as it was sent

    priority INTEGER NOT NULL,
    device TEXT NOT NULL,
    timeout_seconds REAL NOT NULL,        -- 0 for none
    device_bytes INTEGER NOT NULL,
    largest_buffer_bytes INTEGER NOT NULL,
    first_round_shards INTEGER NOT NULL,  -- 0 for a job that cannot be cut
    plan_build TEXT NOT NULL,             -- the build that can read its plan
    pin TEXT,                             -- the device model, driver and build that it began on

    attempt INTEGER NOT NULL DEFAULT 0,
    strikes INTEGER NOT NULL DEFAULT 0,   -- workers lost since it last got further
    deaths INTEGER NOT NULL DEFAULT 0,    -- daemons lost since it last got further

    run_seconds REAL NOT NULL DEFAULT 0,
    kernel_seconds REAL NOT NULL DEFAULT 0,
    programs_built INTEGER NOT NULL DEFAULT 0,
    buffers_allocated INTEGER NOT NULL DEFAULT 0,
    bytes_uploaded INTEGER NOT NULL DEFAULT 0,
    shards INTEGER NOT NULL DEFAULT 0,
    retries INTEGER NOT NULL DEFAULT 0
) STRICT;

CREATE INDEX jobs_by_state ON jobs (state);
CREATE INDEX jobs_by_owner ON jobs (owner);
CREATE UNIQUE INDEX jobs_by_key ON jobs (owner, idempotency_key) WHERE idempotency_key IS NOT NULL;

-- Apart from its job, whose row is rewritten as it runs.
CREATE TABLE specs (
    job INTEGER PRIMARY KEY REFERENCES jobs ON DELETE CASCADE,
    spec TEXT NOT NULL -- JSON
) STRICT;

CREATE TABLE log (
    job INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE,
    seq INTEGER NOT NULL,
    time INTEGER NOT NULL,
    attempt INTEGER NOT NULL,
    entry TEXT NOT NULL, -- JSON
    PRIMARY KEY (job, seq)
) STRICT, WITHOUT ROWID;

CREATE TABLE summaries (
    job INTEGER PRIMARY KEY REFERENCES jobs ON DELETE CASCADE,
    summary TEXT NOT NULL -- JSON
) STRICT;

CREATE TABLE series (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    job INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE,
    name TEXT NOT NULL,
    rows INTEGER NOT NULL,
    columns TEXT NOT NULL, -- JSON: [{"name", "type"}]
    UNIQUE (job, name)
) STRICT;

-- base/column.h gives the form of the data.
CREATE TABLE chunks (
    series INTEGER NOT NULL REFERENCES series ON DELETE CASCADE,
    place INTEGER NOT NULL, -- of the column, from 0
    first_row INTEGER NOT NULL,
    rows INTEGER NOT NULL,
    data BLOB NOT NULL,
    UNIQUE (series, place, first_row)
) STRICT;

-- An upload belongs to an owner, and the others to a job. One with no role is still being written.
CREATE TABLE blobs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    role TEXT CHECK (role IN ('file', 'plan', 'checkpoint', 'artifact')),
    owner TEXT,
    job INTEGER REFERENCES jobs ON DELETE CASCADE,
    name TEXT,
    digest TEXT,
    bytes INTEGER
) STRICT;

CREATE INDEX blobs_by_job ON blobs (job, role);
CREATE UNIQUE INDEX files_by_digest ON blobs (digest, owner) WHERE role = 'file';

CREATE TABLE pieces (
    blob INTEGER NOT NULL REFERENCES blobs ON DELETE CASCADE,
    place INTEGER NOT NULL,
    data BLOB NOT NULL,
    UNIQUE (blob, place)
) STRICT;

-- The uploads that a job names, which may not be deleted before it is.
CREATE TABLE job_files (
    job INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE,
    blob INTEGER NOT NULL REFERENCES blobs,
    PRIMARY KEY (job, blob)
) STRICT, WITHOUT ROWID;

CREATE INDEX job_files_by_blob ON job_files (blob);
