models:
  - name: int_draft_rules
    description: One row, with the queries that clean a draft and give its features, and all that they need to know.

  - name: int_comment_rules
    description: One row, with the query that cleans a new comment.

  - name: int_comparables
    description: One row for each listing with a real price or a known outcome, among which comparables are found.
