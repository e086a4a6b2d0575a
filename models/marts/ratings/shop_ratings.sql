{{ config(post_hook="{{ create_probability_better(adapter.quote(this.schema), 'shop') }}") }}

{{ ranked_ratings('shop') }}
