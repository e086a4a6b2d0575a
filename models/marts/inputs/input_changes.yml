models:
  - name: input_changes
    description: >-
      One row for each input and check, against the last good build of the data set. A view, so it shows a refused
      input too.
    data_tests:
      - unique_key:
          name: input_changes_key
          arguments: {columns: [input, '"check"']}
    columns:
      - name: input
        data_type: varchar
        description: As in `input_summary`.
      - name: check
        quote: true
        data_type: varchar
        description: >-
          What is measured on the loaded rows: `rows`, `share of distinct rows`, `share with` a value in a column,
          `share where` a column is true, or the `geometric mean of` a column's numbers.
      - name: earlier
        data_type: double
        description: The measure in the last good build. Null if that had none.
      - name: now
        data_type: double
        description: The measure in the latest build.
      - name: is_sharp
        data_type: boolean
        description: Whether the change stops a build that lacks `accept_changes`.
