models:
  - name: user_histories
    description: One row for each user, listing and action that the recommendations rest on.
    data_tests:
      - unique_key:
          name: user_histories_key
          arguments: {columns: [user_id, listing_id, action]}
    columns:
      - name: user_id
        data_type: varchar
        description: The user.
      - name: listing_id
        data_type: varchar
        description: The listing.
      - name: action
        data_type: varchar
        description: As `because_action` in `recommendations`.
      - name: last_day
        data_type: date
        description: The latest day on which they did so, if it is known.
      - name: is_liked
        data_type: boolean
        description: False if they gave the listing back, or rated it in the lower half of the scale.
