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
      - ref('stallwise', 'input_summary')
      - ref('stallwise', 'missing_values')
      - ref('stallwise', 'drift')
      - ref('stallwise', 'model_metrics')
      - ref('stallwise', 'listing_overview')
      - ref('stallwise', 'price_regression_terms')
      - ref('stallwise', 'price_regression_checks')
      - ref('stallwise', 'price_regression_designs')
      - ref('stallwise', 'category_prices')
      - ref('stallwise', 'deal_drivers')
      - ref('stallwise', 'deal_calibration')
      - ref('stallwise', 'deal_rates')
      - ref('stallwise', 'deal_correlations')
      - ref('stallwise', 'description_topics')
      - ref('stallwise', 'toxicity_curves')
      - ref('stallwise', 'toxicity_losses')
      - ref('stallwise', 'sample_histories')
      - ref('stallwise', 'shop_segment_profiles')
      - ref('stallwise', 'shop_segment_curve')
