seeds:
  - name: cancelled_statuses
    description: A purchase whose status starts with one of these, in any letter case, is left out.
  - name: currency_rates
    description: One `from_currency` is worth `rate` of `to_currency`. Stallwise comes with none.
  - name: quality_thresholds
    # Otherwise dbt keeps the columns that the table had, and fails on a file with one more.
    config: {full_refresh: true}
    description: One row, with the limits beyond which a sampler has not converged.
  - name: never_recommend
    description: Listings to keep out of all recommendations, by id or by their whole title in any letter case.
  - name: boilerplate_cues
    description: >-
      Words that mark a sentence as policy, by subject. One that ends in * starts a word. Within a phrase of the subject
      `none`, such as `deposit box`, they mark nothing.
  - name: boilerplate_overrides
    description: Phrases whose sentences are always kept or removed. `action` is keep or remove, and keep wins.
  - name: stop_words
    description: >-
      Words that never describe a topic or a segment. All languages' apply at once, so one that is a thing in another
      language, as the German "hat" is, does not belong here.
  - name: identity_terms
    description: >-
      Neutral words for who someone is, which alone never flag a comment. Each `term` is one word, with or without a
      final s, and one that ends in * starts a word. Slurs do not belong here.
