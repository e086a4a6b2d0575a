models:
  - name: profiles_at_fit
    description: One row for each stored model, column and bin, with its rows on the day of the fit.
