models:
  - name: input_files
    description: >-
      One row for each input file. Finding the files also stamps the warehouse with the data set and its fingerprint.

  - name: html_entities
    description: One row, with a map from each named HTML entity to its character.

  - name: raw_listings
    description: One row for each row of the listings files, as text, with its file and line.
    config: &reading
      pre_hook: "{{ limit_memory_for_reading() }}"
      post_hook: "{{ restore_memory_limit() }}"

  - name: raw_descriptions
    description: One row for each row of the descriptions files, as text, with its file and line.
    config: *reading

  - name: raw_ratings
    description: One row for each row of the ratings files, as text, with its file and line.
    config: *reading

  - name: raw_purchases
    description: One row for each row of the purchases files, as text, with its file and line.
    config: *reading

  - name: raw_events
    description: One row for each row of the events files, as text, with its file and line.

  - name: raw_comments
    description: One row for each row of the comments files, as text, with its file and line.
    config: *reading

  - name: raw_shops
    description: One row for each row of the shops files, as text, with its file and line.
    config: *reading
