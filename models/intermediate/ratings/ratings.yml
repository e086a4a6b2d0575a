models:
  - name: int_rating_tallies
    description: One row for each rated listing or shop and step of the scale, with its votes.

  - name: int_unused_ratings
    description: One row, with why ratings were left out, if any were.

  - name: int_trend_period
    description: One row, with the days that count as recent in `shop_trends`, and their bounds in UTC.

  - name: int_trend_tallies
    description: One row for each shop with dated ratings and step of the scale, with its earlier and recent votes.
