toxicity:
  version: 3
  layout: "b987a09bab3eee31"
  other_plan: {tries_lstm: true, fold_count: 2, lstm_examples: 1000, lstm_steps: 40, word2vec_words: 3000,
    probe_texts: 100}
