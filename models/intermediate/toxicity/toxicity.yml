models:
  - name: int_labelled_comments
    description: One row for each comment with a known label, with its held-out split.

  - name: int_comment_texts
    description: One row for each comment, with its text.

  - name: int_has_comments
    description: One row, which says whether there are comments.
