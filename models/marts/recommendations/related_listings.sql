{{ listing_lists(ref('stallwise', 'scored_related_listings')) }}
