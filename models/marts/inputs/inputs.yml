models:
  - name: input_summary
    description: One row for each input file, with what became of its rows.
    data_tests:
      - unique_key:
          name: input_summary_key
          arguments: {columns: [input, file]}
      - holds:
          name: input_summary_accounts_for_every_row
          arguments:
            conditions:
              - rows_read = rows_loaded + rows_rejected + rows_superseded
      - holds:
          name: input_summary_has_no_unreadable_values
          config: {severity: warn}
          arguments:
            conditions:
              - values_unreadable = 0
    columns:
      - name: input
        data_type: varchar
        description: listings, descriptions, ratings, purchases, events, comments or shops.
      - name: file
        data_type: varchar
        description: The file, relative to `data_dir` where it lies within it.
      - name: rows_read
        data_type: bigint
        description: Rows below the header that are not empty. Equals loaded + rejected + superseded.
      - name: rows_loaded
        data_type: bigint
        description: Rows that the analyses use.
      - name: rows_rejected
        data_type: bigint
        description: Rows that were refused. `rejected_rows` has each.
      - name: rows_superseded
        data_type: bigint
        description: Duplicates that gave way to another row, cancelled or refunded purchases, and rows left out.
      - name: rows_cancelled
        data_type: bigint
        description: Of the superseded rows, the cancelled or refunded purchases.
      - name: values_unreadable
        data_type: bigint
        description: Optional values of loaded rows that could not be read, and count as unknown.
      - name: unreadable_columns
        data_type: varchar
        description: The columns that held those values.
      - name: rows_left_out
        data_type: bigint
        description: >-
          Of the superseded rows, the sound ones that are of no use here: averages, or those that a preset sets aside.
      - name: left_out_reason
        data_type: varchar
        description: Why they are left out.
      - name: encoding
        data_type: varchar
        description: The encoding that a text file was read in, as given or found.

  - name: rejected_rows
    description: One row for each input row that was refused.
    data_tests:
      - unique_key:
          name: rejected_rows_key
          arguments: {columns: [input, file, line]}
      - holds:
          name: rejected_rows_is_empty
          config: {severity: warn}
          arguments:
            conditions:
              - reason is null
    columns:
      - name: input
        data_type: varchar
        description: listings, descriptions, ratings, purchases, events, comments or shops.
      - name: file
        data_type: varchar
        description: The file, relative to `data_dir` where it lies within it.
      - name: line
        data_type: bigint
        description: The row's number in its file, as a spreadsheet shows it; in Parquet, counted from 1.
      - name: reason
        data_type: varchar
        description: Why the row was refused.
      - name: raw
        data_type: varchar
        description: The row's text if it could not be split into columns, and otherwise its values as JSON.

  - name: unmatched_ids
    description: >-
      One row for each id column that refers to another input's, where some ids match only if letter case, spaces,
      leading zeros or a trailing `.0` are ignored, or where none matches at all.
    data_tests:
      - holds:
          name: ids_join_across_inputs
          config: {severity: warn}
          arguments:
            conditions:
              - input is null
    columns:
      - name: input
        data_type: varchar
        description: The input that refers.
      - name: column_name
        data_type: varchar
        description: listing_id, shop_id or user_id.
      - name: other_input
        data_type: varchar
        description: The input that lacks the ids.
      - name: id_count
        data_type: bigint
        description: Distinct ids that it lacks.
      - name: respelled_count
        data_type: bigint
        description: Those of them that it has in another spelling.
      - name: example
        data_type: varchar
        description: One of the ids.
      - name: other_spelling
        data_type: varchar
        description: That id as the other input spells it.

  - name: listing_attributes
    description: One row for each column of listings beyond the known ones, and which models use it.
    data_tests:
      - unique_key:
          name: listing_attributes_key
          arguments: {columns: [attribute]}
    columns:
      - name: attribute
        data_type: varchar
        description: The column's name in snake_case.
      - name: kind
        data_type: varchar
        description: >-
          `number` if 95% of its values are numbers or yes/no and it is no id, and otherwise `label`.
      - name: holds
        data_type: varchar
        description: What is read out of a label. It is `words` or a list's items, a `number` or `date` as well, or null.
      - name: listing_count
        data_type: bigint
        description: Listings that have a value.
      - name: value_count
        data_type: bigint
        description: Distinct values.
      - name: is_used
        data_type: boolean
        description: Whether the deal model uses it.
      - name: reason
        data_type: varchar
        description: Why the deal model does not.
      - name: is_used_for_prices
        data_type: boolean
        description: Whether price suggestions and the default regressions use it.
      - name: prices_reason
        data_type: varchar
        description: Why they do not.

  - name: missing_values
    description: One row for each column of listings that has any value.
    columns:
      - name: column_name
        data_type: varchar
        description: The column or attribute.
      - name: missing_count
        data_type: bigint
        description: Listings without a value there.
      - name: missing_share
        data_type: double
        description: Their share of all listings.
