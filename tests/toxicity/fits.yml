toxicity:
  version: 2
  layout: "cf3776ccacc58eee"
  other_plan: {tries_lstm: true, fold_count: 2, lstm_examples: 1000, lstm_steps: 40, word2vec_words: 3000}
