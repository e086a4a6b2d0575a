models:
  - name: similar_listings
    description: One row for each listing with text and rank, with the ten active listings that read most like it.
    data_tests:
      - unique_key:
          name: similar_listings_key
          arguments: {columns: [listing_id, similar_listing_id]}
      - holds:
          name: similar_listings_ranges
          arguments:
            conditions:
              - rank <= 10 and listing_id != similar_listing_id and similarity between -1 and 1
      - ranked:
          name: similar_listings_ranks
          arguments:
            score: similarity
            within: listing_id
    columns:
      - name: listing_id
        data_type: varchar
        description: The listing.
      - name: rank
        data_type: integer
        description: From 1, most similar first.
      - name: similar_listing_id
        data_type: varchar
        description: >-
          The other. Of several copies of one text, one stands for all, and a listing's own copies are left out.
      - name: similarity
        data_type: double
        description: A weighted mean of cosines, from -1 to 1.
      - name: shared_words
        data_type: varchar
        description: Up to three words that both have, the most telling first.

  - name: clean_descriptions
    description: One row for each listing with a description, without its policy and template text.
    data_tests:
      - unique_key:
          name: clean_descriptions_key
          arguments: {columns: [listing_id]}
      - holds:
          name: clean_descriptions_ranges
          arguments:
            conditions:
              - clean_description != ''
      - same_total:
          name: clean_descriptions_covers_every_description
          arguments:
            total: count(*)
            source: ref('stallwise', 'int_listings')
            source_total: count(description)
            fit: ref('stallwise', 'fit_topics')
    columns:
      - name: listing_id
        data_type: varchar
        description: The listing.
      - name: clean_description
        data_type: varchar
        description: The sentences that were kept, in their order. Never empty.
      - name: sentences_removed
        data_type: bigint
        description: How many were not.
      - name: share_removed
        data_type: double
        description: Their share of the characters.

  - name: description_sentences
    description: One row for each sentence of each description.
    columns:
      - name: listing_id
        data_type: varchar
        description: The listing.
      - name: position
        data_type: integer
        description: The sentence's place in it, from 1.
      - name: sentence
        data_type: varchar
        description: Its text.
      - name: topic_id
        data_type: integer
        description: Its topic in `description_topics`, or null if it has no telling word.
      - name: is_removed
        data_type: boolean
        description: Whether `clean_descriptions` leaves it out.
      - name: reason
        data_type: varchar
        description: Why it was removed, or why it was kept all the same.

  - name: description_topics
    description: One row for each topic of the descriptions' sentences. A refit numbers them anew.
    columns:
      - name: topic_id
        data_type: integer
        description: The topic.
      - name: words
        data_type: varchar
        description: Its ten most telling words.
      - name: sentence_count
        data_type: bigint
        description: The sentences that have it.
      - name: cue_share
        data_type: double
        description: The share of the sentences that it was fitted on that hold a phrase of `boilerplate_cues`.
      - name: is_policy
        data_type: boolean
        description: Whether that is half or more.
      - name: share_removed
        data_type: double
        description: The share of its sentences that were removed.
