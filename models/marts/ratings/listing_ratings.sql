{{ config(
    post_hook="{{ create_probability_better(adapter.quote(this.schema)) }}",
    meta={'stored_macro': 'create_probability_better'}
) }}

{{ ranked_ratings('listing') }}
