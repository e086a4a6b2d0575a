{# Bins that depend on no other row, so that two days' profiles can be compared. Each is a fifth wider than the last. #}
{% macro size_bin(number) -%}
    (sign({{ number }}) * floor(4 * log2(1 + abs({{ number }}))))::integer::varchar
{%- endmacro %}

{% macro label_bin(label) -%}
    ({{ stable_hash(label) }} % 64)::varchar
{%- endmacro %}

{% macro share_bin(share) -%}
    floor(10 * least({{ share }}, 0.99))::integer::varchar
{%- endmacro %}

{# Keeps today's profile for each model that was fitted on today's input. #}
{% macro keep_profiles(current) -%}
    delete from stallwise_state.profiles where run_id not in (select run_id from stallwise_state.stored_models);
    insert into stallwise_state.profiles
    select runs.run_id, profile.column_name, profile.bin, profile.row_count
    from {{ current }} as profile
    inner join stallwise_state.runs on profile.fit = runs.analysis
    inner join stallwise_state.loads using (load_number)
    where
        runs.run_id in (select model_run_id from ({{ current_runs() }}) where is_latest)
        and runs.run_id not in (select run_id from stallwise_state.profiles)
        and loads.input_fingerprint = (select latest.input_fingerprint from {{ latest_load() }} as latest)
{%- endmacro %}
