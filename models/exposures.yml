exposures:
  - name: published_warehouse
    label: published.duckdb
    type: dashboard
    description: The copy of the marts that BI tools read. These two tables join every analysis.
    owner: {name: The data team}
    depends_on:
      - ref('stallwise', 'listing_overview')
      - ref('stallwise', 'shop_scorecards')

  - name: report
    label: stallwise report
    type: analysis
    description: The HTML report, which reads the published marts.
    owner: {name: The data team}
    depends_on:
      - ref('stallwise', 'dataset_summary')
      - ref('stallwise', 'input_summary')
      - ref('stallwise', 'left_out_rows')
      - ref('stallwise', 'input_changes')
      - ref('stallwise', 'unmatched_ids')
      - ref('stallwise', 'missing_values')
      - ref('stallwise', 'drift')
      - ref('stallwise', 'model_metrics')
      - ref('stallwise', 'model_runs')
      - ref('stallwise', 'shop_scorecards')
      - ref('stallwise', 'listing_overview')
      - ref('stallwise', 'price_regression_terms')
      - ref('stallwise', 'price_regression_checks')
      - ref('stallwise', 'price_regression_designs')
      - ref('stallwise', 'category_prices')
      - ref('stallwise', 'category_price_predictions')
      - ref('stallwise', 'price_drivers')
      - ref('stallwise', 'deal_drivers')
      - ref('stallwise', 'listing_deal_drivers')
      - ref('stallwise', 'demand_curve')
      - ref('stallwise', 'deal_calibration')
      - ref('stallwise', 'deal_rates')
      - ref('stallwise', 'deal_correlations')
      - ref('stallwise', 'description_topics')
      - ref('stallwise', 'toxicity_curves')
      - ref('stallwise', 'toxicity_labels')
      - ref('stallwise', 'toxicity_losses')
      - ref('stallwise', 'user_histories')
      - ref('stallwise', 'related_listings')
      - ref('stallwise', 'bought_together')
      - ref('stallwise', 'popular_by_category')
      - ref('stallwise', 'shop_segment_profiles')
      - ref('stallwise', 'shop_segment_curve')
