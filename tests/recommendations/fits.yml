recommendations:
  version: 5
  layout: "fb2a98ef0b04bfcc"
  other_plan:
    neighborhood_size: 100
    link_count: 40
    spectrum_rank: 16
    longest_history: 15
    is_frugal: true
    most_trials: 200
    keeps_rankings: true
    neural_listings: 100
