models:
  - name: profiles_at_fit
    description: One row for each fit, column and bin, with its rows on the day that drift compares today with.
