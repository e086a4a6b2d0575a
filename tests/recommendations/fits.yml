recommendations:
  version: 2
  layout: "6d9448a5a1ad791a"
  other_plan: {head_sizes: {linear: 100}, refits_on_all_events: false, longest_history: 15, evaluated_users: 60}
