-- +goose Up

-- Columns named body hold a message of proto/masbench/v1, compressed with Snappy. Columns beside them
-- repeat what dashboards and people query.

CREATE TABLE runs (
    id             text PRIMARY KEY,
    kind           text NOT NULL,
    suite          text NOT NULL,
    scripted       boolean NOT NULL,
    created_at     timestamptz NOT NULL,
    status         text NOT NULL CHECK (status IN ('running', 'paused', 'cancelled', 'finished')),
    cause          text NOT NULL DEFAULT '',
    -- Raised by each resume.
    generation     integer NOT NULL DEFAULT 1,
    planned        integer NOT NULL DEFAULT 0,
    stored         integer NOT NULL DEFAULT 0,
    in_flight      integer NOT NULL DEFAULT 0,
    -- What counts against the run's caps: spending, and the allowances of trials in flight or lost.
    charged_tokens bigint NOT NULL DEFAULT 0,
    charged_usd    double precision NOT NULL DEFAULT 0,
    -- The scheduler that drives the run, for as long as it renews its lease.
    scheduler      text,
    lease_until    timestamptz,
    -- Where its report was last written.
    report_dir     text NOT NULL DEFAULT '',
    body           bytea NOT NULL
);

CREATE TABLE tasks (
    run_id   text NOT NULL REFERENCES runs ON DELETE CASCADE,
    position integer NOT NULL,
    body     bytea NOT NULL,
    PRIMARY KEY (run_id, position)
);

CREATE TABLE briefs (
    run_id   text NOT NULL REFERENCES runs ON DELETE CASCADE,
    position integer NOT NULL,
    body     bytea NOT NULL,
    PRIMARY KEY (run_id, position)
);

-- The plan. trials and results have no foreign key: its check would cost more than the row.
CREATE TABLE trials (
    run_id     text COLLATE "C" NOT NULL,
    seq        integer NOT NULL,
    task       integer NOT NULL,
    paraphrase integer NOT NULL,
    variant    integer NOT NULL,
    model      integer NOT NULL,
    repeat     integer NOT NULL,
    state      text NOT NULL DEFAULT 'pending',
    epoch      integer NOT NULL DEFAULT 0,
    -- An earlier start vanished along with its usage.
    lost       boolean NOT NULL DEFAULT false,
    -- The blackboard to go on from, for a trial that was parked.
    body       bytea,
    PRIMARY KEY (run_id, seq)
);

CREATE INDEX trials_open ON trials (run_id, state, seq) WHERE state <> 'stored';

CREATE TABLE results (
    run_id         text COLLATE "C" NOT NULL,
    seq            integer NOT NULL,
    stored_at      timestamptz NOT NULL DEFAULT now(),
    task           text NOT NULL,
    variant        text NOT NULL,
    model          text NOT NULL,
    repeat         integer NOT NULL,
    outcome        text NOT NULL,
    first_success  boolean NOT NULL,
    final_success  boolean NOT NULL,
    seconds        double precision NOT NULL,
    queue_seconds  double precision NOT NULL,
    calls          integer NOT NULL,
    known_tokens   bigint NOT NULL,
    usage_complete boolean NOT NULL,
    cost_usd       double precision,
    -- {"ROLE": {"seconds", "queue_seconds", "input_tokens", "output_tokens"}}, with known tokens only.
    roles          json NOT NULL,
    body           bytea NOT NULL,
    PRIMARY KEY (run_id, seq)
) WITH (toast_tuple_target = 8160);

ALTER TABLE results ALTER body SET STORAGE EXTERNAL;

-- Attempts that were run again. What they spent belongs to the run and to no variant.
CREATE TABLE replaced (
    run_id text NOT NULL REFERENCES runs ON DELETE CASCADE,
    seq    integer NOT NULL,
    body   bytea NOT NULL
);

CREATE INDEX ON replaced (run_id);
