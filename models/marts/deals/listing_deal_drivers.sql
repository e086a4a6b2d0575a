{{ listing_drivers(ref('stallwise', 'scored_deals')) }}
