select
    max_r_hat::double as max_r_hat,
    min_ess_bulk::double as min_ess_bulk,
    max_divergences::integer as max_divergences
from {{ read_seed('quality_thresholds') }}
