models:
  - name: price_suggestions
    description: One row for each listing, priced or not, from models that never saw its own price.
    data_tests:
      - unique_key:
          name: price_suggestions_key
          arguments: {columns: [listing_id]}
      - holds:
          name: price_suggestions_ranges
          arguments:
            conditions:
              - 0 <= price_low and price_low <= suggested_price and suggested_price <= price_high
              - market_low <= market_price and market_price <= market_high
      - same_total:
          name: price_suggestions_covers_every_listing
          arguments:
            total: count(*)
            source: ref('stallwise', 'stg_listings')
            source_total: count(*)
            fit: ref('stallwise', 'fit_price_suggestions')
    columns:
      - name: listing_id
        data_type: varchar
        description: The listing.
      - name: suggested_price
        data_type: double
        description: The typical asking price today of such a listing in its shop, in the listings' currency.
      - name: price_low
        data_type: double
        description: The lower end of the central interval for its asking price, at `interval_level`.
      - name: price_high
        data_type: double
        description: The upper end of that interval.
      - name: price
        data_type: double
        description: Its own price, or null.
      - name: price_position
        data_type: varchar
        description: >-
          `under` below `market_low`, `over` above `market_high`, and otherwise `fair`. Null without a real price, and
          where the market has too few listings like it to tell.
      - name: is_placeholder
        data_type: boolean
        description: Whether its price is zero, or too far from its category's to be real.
      - name: is_new_shop
        data_type: boolean
        description: Whether the models saw no other price of its shop, which has intervals of its own.
      - name: top_driver
        data_type: varchar
        description: What moved the suggestion most. `price_drivers` has the top five.
      - name: top_driver_value
        data_type: varchar
        description: The listing's value there.
      - name: top_driver_effect
        data_type: double
        description: Its effect on ln(price).
      - name: market_price
        data_type: double
        description: What other shops asked for such a listing on the day that it was listed.
      - name: market_low
        data_type: double
        description: The lower end of the central interval for their prices, at `interval_level`.
      - name: market_high
        data_type: double
        description: The upper end of that interval.
      - name: is_active
        data_type: boolean
        description: Whether it is on sale.
      - name: base_price
        data_type: double
        description: The typical price today of all listings, from which `price_drivers` starts.
      - name: other_amount
        data_type: double
        description: What is left of `suggested_price` after `base_price` and the amounts in `price_drivers`.

  - name: price_drivers
    description: Up to five rows for each listing, with what moved its suggested price most.
    columns:
      - name: listing_id
        data_type: varchar
        description: The listing.
      - name: rank
        data_type: integer
        description: From 1, by the size of the effect.
      - name: driver
        data_type: varchar
        description: A column, `title` or `description`.
      - name: value
        data_type: varchar
        description: The listing's value there, or a word of the text. Null where it has none.
      - name: effect
        data_type: double
        description: The change in ln(price) against the average listing.
      - name: amount
        data_type: double
        description: The same in the listings' currency.
      - name: explanation
        data_type: varchar
        description: 'The row as a seller reads it, such as "Brand Nike: +$12".'
