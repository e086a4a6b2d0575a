# The one home of the settings. Each column is a dbt var: its type, default, limits and meaning.
# src/stallwise/warehouse/declarations.py lists the keys of `meta`.
models:
  - name: build_settings
    description: >-
      One row, with the checked settings of the latest `dbt run` or `dbt build`. Every other model comes after it.
    config:
      meta: {recipe: "{{ env_var('STALLWISE_RECIPE', '') }}"}
      pre_hook: "set variable stallwise_invocation = {{ describe_invocation() if execute else 'null' }}"
    columns:
      - name: data_dir
        data_type: varchar
        description: Folder of input files, here or in S3. Without it, and with no other input named, the demo is built.
      - name: dataset
        data_type: varchar
        description: >-
          Name of the data set, stamped on runs and stored models. Unset, it is the location of the files; set it if
          your exports arrive in a new folder each time.
        config: {meta: {is_operational: true}}
      - name: preset
        data_type: varchar
        description: >-
          The layout of a publisher's download in `data_dir`: `shopify`, `woocommerce`, `etsy`, `ebay`, `amazon_seller`,
          `google_merchant`, `inside_airbnb`, `mercari`, `avito`, `book_crossing`, `jigsaw`, `movielens`, `olist`, or
          the path of a `.yml` file of your own.
        config: {meta: {names_files: true}}
      - name: listings_path
        data_type: varchar
        description: A file, folder or glob of listings, used in place of those in `data_dir`.
      - name: descriptions_path
        data_type: varchar
        description: A file, folder or glob of descriptions, used in place of those in `data_dir`.
      - name: ratings_path
        data_type: varchar
        description: A file, folder or glob of ratings, used in place of those in `data_dir`.
      - name: purchases_path
        data_type: varchar
        description: A file, folder or glob of purchases, used in place of those in `data_dir`.
      - name: events_path
        data_type: varchar
        description: A file, folder or glob of events, used in place of those in `data_dir`.
      - name: comments_path
        data_type: varchar
        description: A file, folder or glob of comments, used in place of those in `data_dir`.
      - name: shops_path
        data_type: varchar
        description: A file, folder or glob of shops, used in place of those in `data_dir`.
      - name: listings_table
        data_type: varchar
        description: A table or view of listings in the warehouse, as `schema.name`, used in place of files.
      - name: descriptions_table
        data_type: varchar
        description: A table or view of descriptions in the warehouse, as `schema.name`, used in place of files.
      - name: ratings_table
        data_type: varchar
        description: A table or view of ratings in the warehouse, as `schema.name`, used in place of files.
      - name: purchases_table
        data_type: varchar
        description: A table or view of purchases in the warehouse, as `schema.name`, used in place of files.
      - name: events_table
        data_type: varchar
        description: A table or view of events in the warehouse, as `schema.name`, used in place of files.
      - name: comments_table
        data_type: varchar
        description: A table or view of comments in the warehouse, as `schema.name`, used in place of files.
      - name: shops_table
        data_type: varchar
        description: A table or view of shops in the warehouse, as `schema.name`, used in place of files.
      - name: listings_model
        data_type: varchar
        description: A dbt model of listings, which is built first and used in place of files.
      - name: descriptions_model
        data_type: varchar
        description: A dbt model of descriptions, which is built first and used in place of files.
      - name: ratings_model
        data_type: varchar
        description: A dbt model of ratings, which is built first and used in place of files.
      - name: purchases_model
        data_type: varchar
        description: A dbt model of purchases, which is built first and used in place of files.
      - name: events_model
        data_type: varchar
        description: A dbt model of events, which is built first and used in place of files.
      - name: comments_model
        data_type: varchar
        description: A dbt model of comments, which is built first and used in place of files.
      - name: shops_model
        data_type: varchar
        description: A dbt model of shops, which is built first and used in place of files.
      - name: listings_query
        data_type: varchar
        description: SQL that gives the listings from the database in `STALLWISE_SOURCE`, used in place of files.
      - name: descriptions_query
        data_type: varchar
        description: SQL that gives the descriptions from the database in `STALLWISE_SOURCE`, used in place of files.
      - name: ratings_query
        data_type: varchar
        description: SQL that gives the ratings from the database in `STALLWISE_SOURCE`, used in place of files.
      - name: purchases_query
        data_type: varchar
        description: SQL that gives the purchases from the database in `STALLWISE_SOURCE`, used in place of files.
      - name: events_query
        data_type: varchar
        description: SQL that gives the events from the database in `STALLWISE_SOURCE`, used in place of files.
      - name: comments_query
        data_type: varchar
        description: SQL that gives the comments from the database in `STALLWISE_SOURCE`, used in place of files.
      - name: shops_query
        data_type: varchar
        description: SQL that gives the shops from the database in `STALLWISE_SOURCE`, used in place of files.
      - name: listings_columns
        data_type: map(varchar, varchar)
        description: Stallwise's column names for listings, each mapped to yours.
      - name: descriptions_columns
        data_type: map(varchar, varchar)
        description: Stallwise's column names for descriptions, each mapped to yours.
      - name: ratings_columns
        data_type: map(varchar, varchar)
        description: Stallwise's column names for ratings, each mapped to yours.
      - name: purchases_columns
        data_type: map(varchar, varchar)
        description: Stallwise's column names for purchases, each mapped to yours.
      - name: events_columns
        data_type: map(varchar, varchar)
        description: Stallwise's column names for events, each mapped to yours.
      - name: comments_columns
        data_type: map(varchar, varchar)
        description: Stallwise's column names for comments, each mapped to yours.
      - name: shops_columns
        data_type: map(varchar, varchar)
        description: Stallwise's column names for shops, each mapped to yours.
      - name: encoding
        data_type: varchar
        description: >-
          Encoding of the text files, as Python names it, such as `cp1252`. Unset, it is found for each file.
      - name: decimal_separator
        data_type: varchar
        description: The decimal mark, which decides what `1.234` means. Unset, each column's values show it.
        config: {meta: {choices: [., ',']}}
      - name: date_order
        data_type: varchar
        description: Whether the day or the month comes first in `01/02/2024`. Unset, each column's dates show it.
        config: {meta: {choices: [dmy, mdy]}}
      - name: time_zone
        data_type: varchar
        description: >-
          The marketplace's own, such as `Europe/Paris`: for times that name none, and for days, weekdays and hours.
        config: {meta: {default: UTC}}
      - name: currency
        data_type: varchar
        description: >-
          The currency to report in, such as `EUR`. Prices and amounts in others are converted at the rates of the seed
          `currency_rates`. Unset, there must be only one.
      - name: max_rejected_share
        data_type: double
        description: The build stops when more than this share of a file's rows, and more than ten, are rejected.
        config: {meta: {is_operational: true, default: 0.01, min: 0, max: 1}}
      - name: include_attributes
        data_type: varchar[]
        description: Attributes that models use even though `listing_attributes` would leave them out.
        config: {meta: {default: [], names_columns: true}}
      - name: exclude_attributes
        data_type: varchar[]
        description: Attributes that models must not use, such as one that gives the outcome away.
        config: {meta: {default: [], names_columns: true}}
      - name: seed_paths
        data_type: map(varchar, varchar)
        description: Your own CSV files in place of those in `seeds/`, by the seed's name.
        config: {meta: {names_files: true}}
      - name: interval_level
        data_type: double
        description: The probability that each interval holds.
        config: {meta: {is_operational: true, default: 0.95, min: 0.01, max: 0.999}}
      - name: as_of
        data_type: date
        description: >-
          Today: the day up to which sales are known, and for which prices are suggested. Unset, it is the data's last
          day, stray dates aside.
      - name: accept_changes
        data_type: boolean
        description: >-
          Lets a build through whose inputs differ sharply from the last good build's. Pass it to that one build.
        config: {meta: {is_operational: true, default: false}}
      - name: refit
        data_type: varchar
        description: >-
          When a model is fitted again: `auto`, by `refit_share` and `refit_days`; `on_change` of any row; `never`,
          which scores with the stored one; or `always`. The first two also follow settings and code.
        config: {meta: {is_operational: true, default: auto, choices: [auto, on_change, never, always]}}
      - name: refit_share
        data_type: double
        description: Under `auto`, the share of an input's rows that must be new, changed or gone for a refit.
        config: {meta: {is_operational: true, default: 0.1, min: 0, max: 1}}
      - name: refit_days
        data_type: integer
        description: Under `auto`, the age of a model from which any change of its rows refits it.
        config: {meta: {is_operational: true, default: 7, min: 0, max: 36500}}
      - name: pinned_runs
        data_type: varchar[]
        description: >-
          Run ids from `model_runs`, at most one for each fit, whose stored models serve in place of any refit.
        config: {meta: {is_operational: true, default: []}}
      - name: kept_models
        data_type: integer
        description: Stored models kept for each fit and data set, beside the one in use and the pinned ones.
        config: {meta: {is_operational: true, default: 3, min: 1, max: 100}}
      - name: max_drift
        data_type: double
        description: The population stability index, beyond chance, above which `drift` warns.
        config: {meta: {is_operational: true, default: 0.2, min: 0}}
      - name: publish
        data_type: varchar
        description: >-
          What a passing build publishes. `parquet` adds a file for each table, and `postgres` a copy in
          `STALLWISE_DESTINATION`. `auto` is `duckdb`, but `none` in a host project.
        config: {meta: {is_operational: true, default: auto, choices: [auto, none, duckdb, parquet, postgres]}}
      - name: memory_gb
        data_type: double
        description: >-
          The memory that a build may use. It bounds DuckDB and the batches, and a fit that needs more learns from a
          sample. Unset, it is 80% of the machine's.
        config: {meta: {is_operational: true, min: 1}}
      - name: engine
        data_type: varchar
        description: Where scoring, neighbor searches and shared-buyer counts run.
        config: {meta: {is_operational: true, default: local, choices: [local, spark]}}
      - name: spark_address
        data_type: varchar
        description: A Spark master, such as `spark://HOST:7077`, or a Spark Connect address, `sc://HOST:15002`.
        config: {meta: {is_operational: true}}
      - name: spark_folder
        data_type: varchar
        description: >-
          A folder that dbt and every Spark worker can read and write under the same path. Unset, it is this machine's
          temporary folder.
        config: {meta: {is_operational: true}}
      - name: standalone
        data_type: boolean
        description: >-
          Whether Stallwise, as a package, has the project to itself and so behaves as the root project does.
        config: {meta: {is_operational: true, default: false}}

      # Ratings
      - name: rating_min
        data_type: double
        description: The lowest possible rating.
        config: {meta: {analysis: ratings, default: 1}}
      - name: rating_max
        data_type: double
        description: The highest possible rating.
        config: {meta: {analysis: ratings, default: 5}}
      - name: rating_step
        data_type: double
        description: The gap between possible ratings. Unset, it is 0.5 where half stars occur, and otherwise 1.
        config: {meta: {analysis: ratings, min: 0.01}}
      - name: rating_prior
        data_type: varchar
        description: The prior of adjusted ratings.
        config: {meta: {analysis: ratings, default: empirical, choices: [empirical, uniform]}}
      - name: trend_days
        data_type: integer
        description: The days that count as recent in `shop_trends`.
        config: {meta: {analysis: ratings, is_operational: true, default: 90, min: 1, max: 3650}}
      - name: ratings_method
        data_type: varchar
        description: >-
          Pins the method for ratings; `none` switches the analysis off. A pinned method overrules `rating_prior`.
        config: {meta: {analysis: ratings, default: auto, choices: [auto, none, empirical, uniform]}}

      # Prices
      - name: price_attributes
        data_type: varchar[]
        description: The only attributes that price models use. Unset, they use all that are safe.
        config: {meta: {analysis: prices, names_columns: true}}
      - name: price_min
        data_type: double
        description: Lower prices count as unknown. Unset, only those of zero or less do.
        config: {meta: {analysis: prices, min: 0}}
      - name: keep_placeholder_prices
        data_type: boolean
        description: Whether prices such as 9999, which are far from their category's, are learned from too.
        config: {meta: {analysis: prices, default: false}}
      - name: price_predictor
        data_type: varchar
        description: The numeric or yes/no column whose effect on ln(price) the category model estimates.
        config: {meta: {analysis: prices, default: seller_pays_shipping, names_columns: true}}
      - name: price_formulas
        data_type: varchar[]
        description: >-
          Right-hand sides of the regressions on ln(1 + price), such as `bedrooms + room_type`. Unset, two are made from
          the attributes.
        config: {meta: {analysis: prices}}
      - name: prices_method
        data_type: varchar
        description: >-
          Pins the method of price suggestions, or fits only one category model; `none` switches all prices off.
        config:
          meta:
            analysis: prices
            default: auto
            choices: [auto, none, blend, ridge, lightgbm, extra_trees, pooled, unpooled, partial_pooling,
              varying_intercept, varying_slope, varying_both, contextual]

      # Deals
      - name: deal_attributes
        data_type: varchar[]
        description: The only attributes that the deal model uses. Unset, it uses all that are safe.
        config: {meta: {analysis: deals, names_columns: true}}
      - name: deal_horizon_days
        data_type: integer
        description: With `sold_at`, a deal is a sale within this many days of `listed_at`.
        config: {meta: {analysis: deals, default: 30, min: 1, max: 36500}}
      - name: deal_meaning
        data_type: varchar
        description: With `deal_outcome`, the words that end the report's sentence "A deal is ...".
        config: {meta: {analysis: deals, is_operational: true, default: what the column deal_outcome records}}
      - name: deals_method
        data_type: varchar
        description: Pins the method for deals; `none` switches the analysis off.
        config: {meta: {analysis: deals, default: auto, choices: [auto, none, blend, ridge, lightgbm, extra_trees]}}

      # Similar listings
      - name: text_encoder
        data_type: varchar
        description: >-
          The ONNX sentence encoder for similar listings and toxicity, as a Hugging Face `NAME[@REVISION]` or a folder; or
          `none`.
        config: {meta: {names_files: true, analysis: similar_listings, default: Xenova/all-MiniLM-L6-v2}}
      - name: text_encoder_max_rows
        data_type: integer
        description: With more different texts than this, similar listings do without the encoder.
        config: {meta: {analysis: similar_listings, default: 20000, min: 0}}
      - name: similar_listings_per_shop
        data_type: integer
        description: The most listings from one shop in a list of similar listings.
        config: {meta: {analysis: similar_listings, default: 3, min: 1, max: 10}}
      - name: similar_listings_method
        data_type: varchar
        description: Pins the method for similar listings; `none` switches them and the cleaning of descriptions off.
        config: {meta: {analysis: similar_listings, default: auto, choices: [auto, none, mixed, words, encoder]}}

      # Toxicity
      - name: toxicity_labels
        data_type: varchar[]
        description: The 0/1 columns of comments that are learned and scored, where present.
        config:
          meta:
            analysis: toxicity
            default: [toxic, severe_toxic, obscene, threat, insult, identity_hate]
            names_columns: true
      - name: word_vectors_path
        data_type: varchar
        description: A GloVe text file, plain or .gz, whose vectors the LSTM gets beside its own.
        config: {meta: {names_files: true, analysis: toxicity}}
      - name: toxicity_model
        data_type: varchar
        description: >-
          The BERT classifier of `toxicity_method: pretrained` and `toxicity_teacher`, as a Hugging Face
          `NAME[@REVISION]` or a folder.
        config: {meta: {names_files: true, analysis: toxicity, default: unitary/toxic-bert}}
      - name: toxicity_teacher
        data_type: boolean
        description: Lets `toxicity_model`, a large download, help the model that is trained on your labels.
        config: {meta: {analysis: toxicity, default: false}}
      - name: toxicity_teacher_minutes
        data_type: double
        description: About how long two cores may take for the teacher's reading, in a fit and again in scoring.
        config: {meta: {analysis: toxicity, default: 2, min: 0.01}}
      - name: toxicity_method
        data_type: varchar
        description: Pins the method for toxicity; `pretrained` needs no labels; `none` switches the analysis off.
        config: {meta: {analysis: toxicity, default: auto, choices: [auto, none, blend, linear, lstm, pretrained]}}

      # Recommendations
      - name: list_length
        data_type: integer
        description: The places in each list of recommendations.
        config: {meta: {analysis: recommendations, is_operational: true, default: 10, min: 1, max: 100}}
      - name: repeat_purchases
        data_type: varchar
        description: Whether a list may hold what its user has bought. With `auto`, it may where people do buy again.
        config: {meta: {analysis: recommendations, default: auto, choices: [auto, never]}}
      - name: recommendations_min_user_events
        data_type: integer
        description: Users with fewer listings are not learned from. They still get a list.
        config: {meta: {analysis: recommendations, default: 2, min: 1}}
      - name: recommendations_min_listing_events
        data_type: integer
        description: Listings with fewer such users are left to the fallbacks.
        config: {meta: {analysis: recommendations, default: 2, min: 1}}
      - name: new_listing_places
        data_type: integer
        description: The last places of a list that listings of the latest 30 days, which nobody has yet, may take.
        config: {meta: {analysis: recommendations, default: 1, min: 0, max: 10}}
      - name: recommendations_method
        data_type: varchar
        description: Pins the method for recommendations; `none` switches the analysis off.
        config:
          meta:
            analysis: recommendations
            default: auto
            choices: [auto, none, linear, autoencoder, blend, popularity]

      # Shops
      - name: shop_min_buyers
        data_type: integer
        description: Shops with fewer buyers get no neighbors or segment, and are no one's neighbor.
        config: {meta: {analysis: shops, default: 5, min: 1}}
      - name: shop_anchors
        data_type: integer
        description: How many of the most shared shops every shop is compared against.
        config: {meta: {analysis: shops, default: 1000, min: 2, max: 5000}}
      - name: shop_minkowski_p
        data_type: double
        description: Finds shops' neighbors by Minkowski's distance of this power. Unset, they are found by cosine.
        config: {meta: {analysis: shops, min: 1, max: 20}}
      - name: shop_segment_method
        data_type: varchar
        description: How shops are grouped into segments.
        config: {meta: {analysis: shops, default: kmeans, choices: [kmeans, hdbscan]}}
      - name: shop_segment_count
        data_type: integer
        description: The k of k-means. Unset, it is the one with the best silhouette.
        config: {meta: {analysis: shops, min: 2, max: 500}}
      - name: shops_method
        data_type: varchar
        description: Pins the method for shops; `none` switches the analysis off.
        config: {meta: {analysis: shops, default: auto, choices: [auto, none, blend, ppmi, latent]}}
