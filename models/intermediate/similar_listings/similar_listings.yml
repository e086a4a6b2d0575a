models:
  - name: int_sentences
    description: One row for each sentence of each description.

  - name: int_distinct_sentences
    description: One row for each different sentence.

  - name: int_signatures
    description: One row for each shop and sentence that it puts on nearly all its listings.

  - name: int_listing_texts
    description: One row for each listing with a title or description, with both. Copies share a text_number.

  - name: int_distinct_texts
    description: One row for each different text, with the listing that stands for its copies.
