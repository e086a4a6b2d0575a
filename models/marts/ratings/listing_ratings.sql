{{ ranked_ratings('listing') }}
