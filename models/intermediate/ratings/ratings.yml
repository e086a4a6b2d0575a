models:
  - name: int_rating_tallies
    description: >-
      One row for each rated listing and shop, with its votes for each step of the scale. A shop has its listings'
      votes too.
