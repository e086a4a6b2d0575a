models:
  - name: fit_topics
    config:
      meta: {recipe: "{{ env_var('STALLWISE_RECIPE', '') }}"}
    description: One row, with the run that holds the stored topics.

  - name: scored_sentences
    description: One row for each different sentence, with its topic and what marks it as policy.

  - name: scored_topics
    description: One row for each topic.

  - name: fit_similar_listings
    config:
      meta: {recipe: "{{ env_var('STALLWISE_RECIPE', '') }}"}
    description: One row, with the run that holds the stored model of the chosen method.
    data_tests:
      - beats_baseline

  - name: scored_similar_listings
    description: One row for each different text and rank, by text number.
