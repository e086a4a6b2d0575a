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

  - name: int_judged_sentences
    description: One row for each listing and sentence, with whether it is removed, and why.

  - name: int_clean_descriptions
    description: One row for each listing with a description, without its boilerplate.

  - name: int_similar_listings
    description: One row for each listing and rank. Copies of a text share its list.
