similar_listings:
  version: 1
  layout: "6dcd08a9f3cb26f1"
  other_plan:
    dimensions: 128
    compares_ngrams: false
    centres_embeddings: false
    smooths_embeddings: true
    has_exact_search: false
    keeps_lists: true

similar_listings.topics:
  version: 1
  layout: "68b229614db025c0"
  other_plan: {log_odds_sentences: 300, topic_sentences: 200}
