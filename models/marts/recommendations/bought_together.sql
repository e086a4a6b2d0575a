{{ listing_lists(ref('stallwise', 'scored_bought_together'), ['order_count']) }}
