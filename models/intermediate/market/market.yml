models:
  - name: int_draft_rules
    description: One row, with the query that cleans a draft and gives its features, and all that it needs to know.

  - name: int_comment_rules
    description: One row, with the query that cleans a new comment.

  - name: int_comparables
    description: One row for each listing with a real price or a known outcome, among which comparables are found.
