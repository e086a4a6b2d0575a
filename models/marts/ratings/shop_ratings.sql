{{ ranked_ratings('shop') }}
