CREATE TABLE sweeps (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    owner TEXT NOT NULL,
    kind TEXT NOT NULL, -- of its first job
    name TEXT,
    created_at INTEGER NOT NULL,
    idempotency_key TEXT,
    fingerprint TEXT NOT NULL
) STRICT;

CREATE UNIQUE INDEX sweeps_by_key ON sweeps (owner, idempotency_key) WHERE idempotency_key IS NOT NULL;

ALTER TABLE jobs ADD COLUMN sweep TEXT REFERENCES sweeps (id);
ALTER TABLE jobs ADD COLUMN point TEXT; -- JSON: the values that set it apart in its sweep

CREATE INDEX jobs_by_sweep ON jobs (sweep) WHERE sweep IS NOT NULL;
CREATE INDEX jobs_by_sweep_state ON jobs (sweep, state) WHERE sweep IS NOT NULL;

CREATE TRIGGER sweeps_go_with_their_last_job AFTER DELETE ON jobs
WHEN old.sweep IS NOT NULL AND NOT EXISTS (SELECT 1 FROM jobs WHERE sweep = old.sweep)
BEGIN
    DELETE FROM sweeps WHERE id = old.sweep;
END;
