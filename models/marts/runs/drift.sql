with fits as (
    select distinct
        fit,
        run_id
    from {{ ref('stallwise', 'profiles_at_fit') }}
),

bins as (
    select
        fit,
        column_name,
        bin,
        row_count as then_count,
        0 as now_count
    from {{ ref('stallwise', 'profiles_at_fit') }}
    union all
    select
        fit,
        column_name,
        bin,
        0 as then_count,
        row_count as now_count
    from {{ ref('stallwise', 'int_profiles') }}
),

-- Half a row in every bin keeps an empty one from making the index infinite.
shares as (
    select
        fit,
        column_name,
        sum(then_count) as then_rows,
        sum(now_count) as now_rows,
        (then_rows + 0.5) / sum(then_rows + 0.5) over (partition by fit, column_name) as then_share,
        (now_rows + 0.5) / sum(now_rows + 0.5) over (partition by fit, column_name) as now_share
    from bins
    group by fit, column_name, bin
),

compared as (
    select
        fit,
        column_name,
        sum(then_rows)::bigint as rows_at_fit,
        sum(now_rows)::bigint as rows_now,
        round(sum((now_share - then_share) * ln(now_share / then_share)), 6) as stability_index,
        -- Twice what two samples of one population show on average.
        2 * (count(*) - 1) * (1 / greatest(rows_at_fit, 1) + 1 / greatest(rows_now, 1)) as by_chance
    from shares
    group by fit, column_name
)

select
    split_part(fits.fit, '.', 1) as analysis,
    nullif(split_part(fits.fit, '.', 2), '') as part,
    compared.column_name,
    fits.run_id as model_run_id,
    compared.rows_at_fit,
    compared.rows_now,
    compared.stability_index,
    compared.rows_now = 0 or compared.stability_index > settings.max_drift + compared.by_chance as has_drifted
from compared
inner join fits on compared.fit = fits.fit
cross join {{ ref('stallwise', 'build_settings') }} as settings
where compared.rows_at_fit > 0
order by compared.stability_index desc, compared.fit asc, compared.column_name asc
