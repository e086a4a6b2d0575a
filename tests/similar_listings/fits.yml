similar_listings:
  version: 1
  layout: "95952a2eb164b2d5"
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
