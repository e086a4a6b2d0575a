{{ listing_drivers(ref('scored_deals')) }}
