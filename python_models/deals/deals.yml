models:
  - name: fit_deals
    config:
      meta: {recipe: "{{ env_var('STALLWISE_RECIPE', '') }}"}
    description: One row, with the run that holds the stored model and its held-out metrics.
    data_tests:
      - beats_baseline

  - name: scored_deals
    description: One row for each listing, with its deal probability.

  - name: scored_deal_drivers
    description: One row for each column, and for each of the words that matter most.
