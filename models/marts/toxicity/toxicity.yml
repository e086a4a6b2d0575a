models:
  - name: comment_toxicity
    description: One row for each comment and label.
    data_tests:
      - unique_key:
          name: comment_toxicity_key
          arguments: {columns: [comment_id, label]}
      - holds:
          name: comment_toxicity_ranges
          arguments:
            conditions:
              - coalesce(probability between 0 and 1, reason is not null)
      - same_total:
          name: comment_toxicity_covers_every_comment
          arguments:
            total: count(distinct comment_id)
            source: ref('stallwise', 'stg_comments')
            source_total: count(*)
            fit: ref('stallwise', 'fit_toxicity')
    columns:
      - name: comment_id
        data_type: varchar
        description: The comment.
      - name: label
        data_type: varchar
        description: One of `toxicity_labels`.
      - name: probability
        data_type: double
        description: That the label applies. Null where the model cannot read the comment.
      - name: is_flagged
        data_type: boolean
        description: Whether that reaches the label's threshold.
      - name: reason
        data_type: varchar
        description: Why there is no probability.

  - name: moderation_queue
    description: >-
      One row for each flagged comment: those that nobody has labelled first, and the likeliest first.
    columns:
      - name: rank
        data_type: integer
        description: From 1.
      - name: comment_id
        data_type: varchar
        description: The comment.
      - name: probability
        data_type: double
        description: The highest among its flagged labels.
      - name: flagged_labels
        data_type: varchar
        description: Those labels, likeliest first.
      - name: is_labelled
        data_type: boolean
        description: Whether it came with labels, and so was learned from.
      - name: text
        data_type: varchar
        description: Its text.
      - name: listing_id
        data_type: varchar
        description: Its listing.
      - name: user_id
        data_type: varchar
        description: Its author.
      - name: posted_at
        data_type: timestamp
        description: When it was posted.

  - name: toxicity_labels
    description: One row for each label that is scored.
    columns:
      - name: label
        data_type: varchar
        description: The label.
      - name: toxic_count
        data_type: bigint
        description: The labelled comments to which it applies.
      - name: threshold
        data_type: double
        description: >-
          The probability from which a comment is flagged: the best F1 on validation comments, or 0.5.
      - name: auc
        data_type: double
        description: On test comments. Null with fewer than three toxic ones.
      - name: average_precision
        data_type: double
        description: On the same comments.

  - name: toxicity_curves
    description: One row for each label and threshold at which some test comment is flagged.
    columns:
      - name: label
        data_type: varchar
        description: The label.
      - name: threshold
        data_type: double
        description: A probability.
      - name: precision
        data_type: double
        description: The share of the flagged test comments that are toxic.
      - name: recall
        data_type: double
        description: The share of the toxic test comments that are flagged.

  - name: toxicity_losses
    description: One row for each epoch of the LSTM's held-out fit. Empty if no LSTM was trained.
    columns:
      - name: epoch
        data_type: integer
        description: From 1.
      - name: training_loss
        data_type: double
        description: The mean log loss during the epoch, with dropout.
      - name: validation_loss
        data_type: double
        description: The mean log loss on validation comments after it.
