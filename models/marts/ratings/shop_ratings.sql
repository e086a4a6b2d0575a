{{ config(
    post_hook="{{ create_probability_shop_better(adapter.quote(this.schema)) }}",
    meta={'stored_macro': 'create_probability_shop_better'}
) }}

{{ ranked_ratings('shop') }}
