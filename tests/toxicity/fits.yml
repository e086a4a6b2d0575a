toxicity:
  version: 2
  layout: "ad32c4c2bf24832e"
  other_plan: {tries_lstm: true, fold_count: 2, lstm_examples: 1000, lstm_steps: 8, word2vec_words: 3000}
