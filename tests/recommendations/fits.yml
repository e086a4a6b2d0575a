recommendations:
  version: 4
  layout: "1166d473a748bfe1"
  other_plan:
    neighborhood_size: 100
    link_count: 40
    spectrum_rank: 16
    longest_history: 15
    is_frugal: true
    most_trials: 200
    keeps_rankings: true
    neural_listings: 100
