// ln(price) = intercept of the category + slope * predictor + noise, on standardised scales.
// The rows are reduced to sums, so a step costs the same for a thousand listings as for a million.
// Given the two spreads all else is normal, so it is integrated out: that leaves no funnel for the sampler.
functions {
  // The mean and precision of (intercept, slope), given how much each category's mean and each listing weigh.
  tuple(vector, matrix) line_posterior(matrix design, vector mean_y, vector weights, real listing_weight,
                                       real within_xx, real within_xy, real prior_sd) {
    matrix[2, 2] precision = add_diag(design' * diag_pre_multiply(weights, design),
                                      [0, listing_weight * within_xx]' + inv_square(prior_sd));
    return (precision \ (design' * (weights .* mean_y) + [0, listing_weight * within_xy]'), precision);
  }
}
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
transformed data {
  matrix[categories, 2] design = append_col(rep_vector(1, categories), mean_x);
}
parameters {
  real<lower=0> sigma;
  real<lower=0> sigma_intercept;
}
model {
  vector[categories] weights = inv(square(sigma_intercept) + square(sigma) ./ listings);
  vector[2] line;
  matrix[2, 2] precision;
  (line, precision) = line_posterior(design, mean_y, weights, inv_square(sigma), within_xx, within_xy, prior_sd);
  real misfit = dot_product(weights, square(mean_y - design * line))
                + (within_yy - 2 * line[2] * within_xy + square(line[2]) * within_xx) / square(sigma)
                + dot_self(line) / square(prior_sd);
  target += (sum(log(weights)) - log_determinant(precision) - misfit) / 2 - (sum(listings) - categories) * log(sigma);
  sigma ~ student_t(4, 0, 1);
  sigma_intercept ~ student_t(4, 0, 1);
}
generated quantities {
  real intercept;
  real slope;
  {
    vector[categories] weights = inv(square(sigma_intercept) + square(sigma) ./ listings);
    vector[2] line;
    matrix[2, 2] precision;
    (line, precision) = line_posterior(design, mean_y, weights, inv_square(sigma), within_xx, within_xy, prior_sd);
    line += cholesky_decompose((precision + precision') / 2)' \ to_vector(normal_rng([0, 0], 1));
    intercept = line[1];
    slope = line[2];
  }
}
