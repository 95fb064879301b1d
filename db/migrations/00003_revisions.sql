-- +goose Up

-- Raised whenever something stored about a run changes, other than by a new trial. What was read before is then stale.
ALTER TABLE runs ADD revision integer NOT NULL DEFAULT 0;

-- What the figures need of a trial, so that they can be had without its transcript. It can be made again from body.
ALTER TABLE results ADD digest bytea;
