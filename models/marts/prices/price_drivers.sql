{{ listing_drivers(ref('scored_price_suggestions')) }}
