models:
  - name: fit_recommendations
    config:
      meta: {recipe: "{{ env_var('STALLWISE_RECIPE', '') }}"}
    description: One row, with the run that holds the stored model and its held-out metrics.
    data_tests:
      - beats_baseline

  - name: scored_recommendations
    description: One row for each user and rank, by user and listing number. A list's first row may hold a ranking to keep.

  - name: scored_related_listings
    description: One row for each listing and rank, by listing number. The best sellers have the number -1.

  - name: scored_bought_together
    description: One row for each listing and rank, by listing number.
