models:
  - name: fit_toxicity
    config:
      meta: {recipe: "{{ env_var('STALLWISE_RECIPE', '') }}"}
    description: One row, with the run that holds the stored model of toxicity.
    data_tests:
      - beats_baseline

  - name: scored_comments
    description: One row for each comment and label.

  - name: scored_toxicity_labels
    description: One row for each label.

  - name: scored_toxicity_curves
    description: One row for each label and threshold.

  - name: scored_toxicity_losses
    description: One row for each of the LSTM's epochs.
