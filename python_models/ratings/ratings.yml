models:
  - name: fit_ratings
    config:
      meta: {recipe: "{{ env_var('STALLWISE_RECIPE', '') }}"}
    description: One row, with the run that holds the stored model and its held-out metrics.
    data_tests:
      - beats_baseline

  - name: scored_ratings
    description: One row for each rated listing and shop, with the summaries of its posterior.

  - name: scored_shop_trends
    description: One row for each shop with dated ratings, with its recent votes against its earlier ones.
