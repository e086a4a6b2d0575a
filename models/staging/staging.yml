# The staged inputs' data tests are in data_tests/staging. One declared here would test a host project's model of
# the same name, and these names are common.
models:
  - name: input_models
    config:
      meta: {recipe: "{{ env_var('STALLWISE_RECIPE', '') }}"}
    description: One row for each input that is a dbt model, which this makes dbt build first.

  - name: stg_listings
    description: One row for each listing, without HTML. Columns beyond the known ones are in the map `attributes`.

  - name: stg_descriptions
    description: One row for each listing whose text was given apart, without HTML.

  - name: stg_ratings
    description: >-
      One row for each vote, or `vote_count` identical ones. The shop is the listing's where none was given.

  - name: stg_purchases
    description: One row for each sale that was not cancelled. The shop is the listing's where none was given.

  - name: stg_reversals
    description: One row for each refund, which is a negative line, and for each cancelled line.

  - name: stg_events
    description: One row for each view, cart or other event of a user on a listing. The type is in lower case.

  - name: stg_comments
    description: >-
      One row for each comment, without HTML. The map `labels` holds its toxicity labels, null where unknown.

  - name: stg_shops
    description: One row for each named shop.

  - name: stg_cancelled_statuses
    description: The seed cancelled_statuses, read from its file.

  - name: stg_currency_rates
    description: One row for each currency that can be converted to that of the setting `currency`, with its rate.

  - name: stg_quality_thresholds
    description: The seed quality_thresholds, read from its file.

  - name: stg_never_recommend
    description: The seed never_recommend, read from its file.

  - name: stg_identity_terms
    description: The seed identity_terms, read from its file.

  - name: stg_stop_words
    description: The seed stop_words, read from its file.

  - name: stg_boilerplate_cues
    description: The seed boilerplate_cues, read from its file.

  - name: stg_boilerplate_overrides
    description: The seed boilerplate_overrides, read from its file.

unit_tests:
  - name: html_goes_and_text_that_looks_like_it_stays
    model: stg_descriptions
    given:
      - input: ref('stallwise', 'html_entities')
        format: sql
        rows: "select map {'&amp;': '&', '&lt;': '<'} as entities"
      - input: ref('stallwise', 'checked_descriptions')
        rows:
          - {verdict: loaded, listing_id: a, description: '<P class="x">Salt &amp;  <b>pep</b>per</P><br />Caf&#233; &#x2605;'}
          - {verdict: loaded, listing_id: b, description: "Fits <S> and <M>, I <3 it, 2<p and q>1, R&D; &amp;lt;"}
          - {verdict: loaded, listing_id: c, description: "<style>p {}</style><!-- note --><br>"}
    expect:
      rows:
        - {listing_id: a, description: "Salt & pepper\nCafé ★"}
        - {listing_id: b, description: "Fits <S> and <M>, I <3 it, 2<p and q>1, R&D; &lt;"}
        - {listing_id: c, description: null}

  - name: a_purchase_takes_its_shop_from_the_listing
    model: stg_purchases
    given:
      - input: ref('stallwise', 'stg_currency_rates')
        rows: []
      - input: ref('stallwise', 'stg_listings')
        rows: [{listing_id: x, shop_id: listed}]
      - input: ref('stallwise', 'checked_purchases')
        rows:
          - {verdict: loaded, user_id: a, listing_id: x}
          - {verdict: loaded, user_id: b, listing_id: x, shop_id: given}
          - {verdict: loaded, user_id: c, listing_id: unlisted}
          - {verdict: superseded, user_id: d, listing_id: x}
    expect:
      rows:
        - {user_id: a, shop_id: listed}
        - {user_id: b, shop_id: given}
        - {user_id: c, shop_id: null}
