seeds:
  - name: cancelled_statuses
    description: A purchase whose status starts with one of these, in any letter case, is left out.
  - name: quality_thresholds
    description: One row, with the limits beyond which a sampler has not converged.
