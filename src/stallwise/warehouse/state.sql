-- What outlasts a rebuild. It lies outside dbt's materialisations, so that it also records a fit that failed.
-- Changing a table needs a new FORMAT_VERSION in state.py, and a migration.
create schema if not exists stallwise_state;

-- One row.
create table if not exists stallwise_state.format (version integer);

-- One row for each time that input files were found. The latest stamps all that is built after it.
create table if not exists stallwise_state.loads (
    load_number integer, dataset varchar, is_demo boolean, input_fingerprint varchar, loaded_at timestamp
);

-- One row for each data set, input and check: those of the last good build, and those of any later attempt.
-- The verdict is that of the whole input: refused, passed, or good once a build has passed with it.
create table if not exists stallwise_state.input_checks (
    dataset varchar,
    input varchar,
    "check" varchar,
    earlier double,
    now double,
    is_sharp boolean,
    row_count bigint,
    spread double,
    verdict varchar
);

-- One row for each mart table, with the load that its rows came from.
create table if not exists stallwise_state.mart_builds (mart varchar, load_number integer);

-- One row for each model and test, with how it last ended, and when in the order of all results.
create table if not exists stallwise_state.node_results (
    node varchar, has_passed boolean, result_number bigint, load_number integer
);

-- One row for each kept table, as macros/reuse/versions.sql describes. Safe to empty.
create table if not exists stallwise_state.table_versions (
    relation varchar, recipe varchar, row_count bigint, version varchar
);

-- One row for each model, column and bin, with its rows at the time of the fit.
create table if not exists stallwise_state.profiles (
    run_id integer, column_name varchar, bin varchar, row_count bigint
);

-- One row for each attempt to fit an analysis.
create table if not exists stallwise_state.runs (
    run_id integer,
    load_number integer,
    analysis varchar,
    method varchar,
    status varchar,
    reason varchar,
    seconds double,
    run_at timestamp,
    model_run_id integer,
    data_fingerprint varchar,
    recipe_fingerprint varchar,
    format_version integer,
    library_versions varchar,
    model_version integer,
    plan varchar,
    lineage_fingerprint varchar,
    -- A sample of the rows behind a stored model, as JSON.
    snapshot varchar
);

-- One row for each held-out score of each method in each run.
create table if not exists stallwise_state.metrics (
    run_id integer,
    method varchar,
    metric varchar,
    value double,
    is_chosen boolean,
    is_baseline boolean,
    is_primary boolean,
    higher_is_better boolean
);

-- The parts of each run's model, in chunks.
create table if not exists stallwise_state.stored_models (
    run_id integer, part varchar, format varchar, chunk_number integer, content blob
);

-- One row for each pretrained model and text that it has read, with its output. Safe to empty.
create table if not exists stallwise_state.text_vectors (model varchar, text_hash varchar, vector float[]);

-- The views name no database, so that they survive a renamed warehouse file.
create or replace view stallwise_state.latest_load as
from stallwise_state.loads order by load_number desc limit 1;

-- The mart input_changes.
create or replace view stallwise_state.current_changes as
select input, "check", earlier, now, is_sharp
from stallwise_state.input_checks
where dataset = (select dataset from stallwise_state.latest_load)
qualify verdict != 'good' or bool_and(verdict = 'good') over (partition by input);

-- The mart model_runs.
create or replace view stallwise_state.current_runs as
select
    runs.run_id,
    split_part(runs.analysis, '.', 1) as analysis,
    runs.status,
    runs.reason,
    runs.method,
    runs.seconds,
    runs.run_at,
    runs.run_id = max(runs.run_id) over (partition by runs.analysis) as is_latest,
    loads.dataset,
    loads.input_fingerprint,
    nullif(split_part(runs.analysis, '.', 2), '') as part,
    runs.model_run_id,
    runs.run_id in (select run_id from stallwise_state.stored_models) as is_stored,
    runs.data_fingerprint,
    runs.format_version,
    runs.library_versions,
    runs.model_version,
    runs.plan
from stallwise_state.runs
inner join stallwise_state.loads on runs.load_number = loads.load_number
where loads.dataset = (select dataset from stallwise_state.latest_load);

-- The mart model_metrics.
create or replace view stallwise_state.current_metrics as
select
    runs.analysis,
    metrics.method,
    metrics.metric,
    metrics.value,
    metrics.is_chosen,
    metrics.is_baseline,
    metrics.is_primary,
    metrics.higher_is_better,
    metrics.run_id,
    runs.part
from stallwise_state.metrics
inner join stallwise_state.current_runs as runs on metrics.run_id = runs.model_run_id
where runs.is_latest;
