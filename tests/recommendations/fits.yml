recommendations:
  version: 2
  layout: "6e8badcee2b2a2a4"
  other_plan: {head_sizes: {linear: 100}, refits_on_all_events: false, longest_history: 15, evaluated_users: 60}
