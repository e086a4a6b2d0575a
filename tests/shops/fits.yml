shops:
  version: 1
  layout: "8248dcff9c105059"
  other_plan:
    smooths_vectors: true
    has_exact_search: false
    minkowski_candidates: 15
    trial_shops: 20
    trial_buyers: 200
    component_shops: 20
    segment_count_shops: 20
    segment_shops: 24
