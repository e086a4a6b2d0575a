{{ listing_drivers(ref('stallwise', 'scored_price_suggestions'), ['amount', 'explanation']) }}
