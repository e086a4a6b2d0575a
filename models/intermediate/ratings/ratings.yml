models:
  - name: int_rating_tallies
    description: One row for each rated listing or shop and step of the scale, with its votes.

  - name: int_unused_ratings
    description: One row, with why ratings were left out, if any were.
