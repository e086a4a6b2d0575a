// ln(price) = intercept of the category + slope * predictor + noise, on standardised scales.
// The categories' intercepts are integrated out and the rows are reduced to sums,
// so a step costs the same for a thousand listings as for a million.
data {
  int<lower=2> categories;
  vector<lower=1>[categories] listings;
  vector[categories] mean_x;
  vector[categories] mean_y;
  // Sums of squares and products about the categories' means.
  real<lower=0> within_xx;
  real within_xy;
  real<lower=0> within_yy;
  real<lower=0> prior_sd;
}
parameters {
  real intercept_z;
  real slope;
  real<lower=0> sigma;
  real<lower=0> sigma_intercept;
}
model {
  vector[categories] variances = square(sigma_intercept) + square(sigma) ./ listings;
  vector[categories] residuals = mean_y - slope * mean_x;
  // The overall intercept is integrated out too: with few categories it forms a funnel with sigma_intercept.
  real precision = sum(inv(variances)) + inv_square(prior_sd);
  target += -0.5 * (sum(log(variances)) + log(precision) + sum(square(residuals) ./ variances)
                    - square(sum(residuals ./ variances)) / precision);
  target += -(sum(listings) - categories) * log(sigma)
            - (within_yy - 2 * slope * within_xy + square(slope) * within_xx) / (2 * square(sigma));
  intercept_z ~ std_normal();
  slope ~ normal(0, prior_sd);
  sigma ~ normal(0, prior_sd);
  sigma_intercept ~ normal(0, prior_sd);
}
generated quantities {
  real intercept;
  {
    vector[categories] weights = inv(square(sigma_intercept) + square(sigma) ./ listings);
    real precision = sum(weights) + inv_square(prior_sd);
    intercept = dot_product(weights, mean_y - slope * mean_x) / precision + intercept_z / sqrt(precision);
  }
}
