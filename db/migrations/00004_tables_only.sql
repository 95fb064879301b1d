-- +goose Up

-- Some variant of the run gave no chart or claim, so all its results are scored on their tables alone.
ALTER TABLE runs ADD tables_only boolean NOT NULL DEFAULT false;

-- Nobody may know how long an answer took that was made elsewhere.
ALTER TABLE results ALTER seconds DROP NOT NULL;
