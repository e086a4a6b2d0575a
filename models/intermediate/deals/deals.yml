models:
  - name: int_deal_outcomes
    description: One row for each listing, with its outcome from 0 to 1, or null where that is unknown.

  - name: int_deal_features
    description: One row for each listing, with its text, numbers and labels. Empty if no outcome is known.
