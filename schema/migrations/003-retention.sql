ALTER TABLE blobs ADD COLUMN uploaded_at INTEGER; -- of a file: when it was last sent
UPDATE blobs SET uploaded_at = unixepoch() * 1000 WHERE role = 'file';

CREATE INDEX files_by_age ON blobs (uploaded_at) WHERE role = 'file';
CREATE INDEX jobs_by_end ON jobs (finished_at) WHERE finished_at IS NOT NULL;
CREATE INDEX jobs_by_sweep_end ON jobs (sweep, finished_at) WHERE sweep IS NOT NULL;
