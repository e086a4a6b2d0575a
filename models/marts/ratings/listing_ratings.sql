{{ config(post_hook="{{ create_probability_better(adapter.quote(this.schema), 'listing') }}") }}

{{ ranked_ratings('listing') }}
