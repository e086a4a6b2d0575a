{{ config(
    post_hook="{{ create_price_what_if(adapter.quote(this.schema)) }}",
    meta={'stored_macro': 'create_price_what_if'}
) }}

select
    terms.formula,
    terms.term_number,
    terms.estimate,
    terms.factors,
    terms.covariances,
    terms.spreads,
    fits.sigma,
    terms.t_value
from {{ ref('stallwise', 'scored_regression_terms') }} as terms
inner join {{ ref('stallwise', 'scored_regression_fits') }} as fits on terms.formula = fits.formula
