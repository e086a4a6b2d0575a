alter table stallwise_state.runs add column model_version integer;
alter table stallwise_state.runs add column plan varchar;
alter table stallwise_state.runs add column lineage_fingerprint varchar;
alter table stallwise_state.runs add column snapshot varchar;

-- Every model of format 2 is its analysis's first version.
update stallwise_state.runs set model_version = 1 where model_run_id is not null;

-- These parts have new names and the same content.
update stallwise_state.stored_models set part = 'posteriors/' || part
where contains(part, '/') and run_id in (select run_id from stallwise_state.runs where analysis = 'prices');

update stallwise_state.stored_models set part = if(part = 'leanings', 'log_odds_ratios', 'topic_terms')
where
    part in ('leanings', 'telling')
    and run_id in (select run_id from stallwise_state.runs where analysis = 'similar_listings.topics');

-- The model build_settings takes its place.
drop table if exists stallwise_state.settings;
