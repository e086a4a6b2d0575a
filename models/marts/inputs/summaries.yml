models:
  - name: dataset_summary
    description: One row, with what a reader must know to understand the other tables.
    columns:
      - name: first_day
        data_type: date
        description: The earliest day in any input, but for a few dates beyond a gap of a year. Null without dates.
      - name: last_day
        data_type: date
        description: The latest such day.
      - name: currency
        data_type: varchar
        description: The code of the currency of all prices, or null if neither the listings nor the settings name one.
      - name: deal_meaning
        data_type: varchar
        description: What counts as a deal in this data, in words. Null if nothing does.
      - name: interval_level
        data_type: double
        description: The probability that each interval holds.
      - name: price_predictor
        data_type: varchar
        description: The column whose effect the category models estimate.

  - name: left_out_rows
    description: One row for each input and reason why some of its rows were not loaded.
    data_tests:
      - unique_key:
          name: left_out_rows_key
          arguments: {columns: [input, is_rejected, reason]}
    columns:
      - name: input
        data_type: varchar
        description: As in `input_summary`.
      - name: is_rejected
        data_type: boolean
        description: Whether the rows are faulty, and so in `rejected_rows`. The others are the superseded ones.
      - name: reason
        data_type: varchar
        description: Why they were not loaded.
      - name: row_count
        data_type: bigint
        description: The rows.
