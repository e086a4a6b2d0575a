// ln(price) = intercept of the category + its slope * predictor + context * its mean predictor + noise, standardised.
// A category's listings come down to two normal observations, its mean and its own slope, and a sum of squares.
// Given the spreads all else is normal and is integrated out, which leaves the sampler no funnel and at most four
// parameters. The data switch parts off to give each of the seven models.
// Categories whose observations have the same covariance are summed into a group, and the work is that of the groups.
functions {
  // The products of [design, observations] weighted by their precision, and the log determinant of their covariance.
  tuple(matrix, real) weighted_products(vector spreads, data vector members, data vector listings, data vector xx,
                                        data vector roots, data vector lever, data matrix mean_products,
                                        data matrix cross_products, data matrix slope_products, data int width) {
    real noise = square(spreads[1]);
    real slope_variance = square(spreads[3]);
    real covariance = spreads[2] * spreads[3] * spreads[4];
    vector[rows(xx)] mean_with_slope = covariance + slope_variance * lever;
    vector[rows(xx)] of_mean = listings .* (square(spreads[2]) + lever .* (covariance + mean_with_slope));
    vector[rows(xx)] of_slope = noise + slope_variance * xx;
    vector[rows(xx)] determinants = noise * (of_mean + of_slope)
                                    + square(spreads[2] * spreads[3]) * (1 - square(spreads[4])) * square(roots);
    vector[width * width] sums = mean_products * (of_slope ./ determinants)
                                 - cross_products * (roots .* mean_with_slope ./ determinants)
                                 + slope_products * ((noise + of_mean) ./ determinants);
    return (to_matrix(sums, width, width), dot_product(members, log(determinants)));
  }

  vector all_spreads(real noise, vector between, vector of_slopes, vector linked, data real fixed_spread) {
    return [noise, fixed_spread + sum(between), sum(of_slopes), sum(linked)]';
  }
}
data {
  int<lower=1> groups;
  // How many categories a group has, and what each of them has.
  vector<lower=1>[groups] members;
  vector<lower=1>[groups] listings;
  vector<lower=0>[groups] xx;
  // The mean predictor, measured from where the categories' intercepts vary.
  vector[groups] lever;
  // An observation is its design for (intercept, slope, context), and then its value. These sum their outer products.
  matrix[16, groups] mean_products;
  matrix[16, groups] cross_products;
  matrix[16, groups] slope_products;
  real<lower=0> leftover_squares;
  int<lower=0, upper=1> intercepts_vary;
  int<lower=0, upper=1> slopes_vary;
  real<lower=0> fixed_spread;
  real<lower=0> prior_sd;
  // From the standardised scales back: ln(price) = mean_y + sd_y * y, and x = per_x * predictor + zero_x.
  real mean_y;
  real sd_y;
  real per_x;
  real zero_x;
  real zero_lever;
  int<lower=0, upper=1> has_slope;
  int<lower=0, upper=1> has_context;
}
transformed data {
  vector[groups] roots = sqrt(listings .* xx);
  real listing_count = dot_product(members, listings);
}
parameters {
  // A million listings fix the noise more finely than Stan's adaptation can follow, unless it is scaled for that.
  real<offset=log(leftover_squares / listing_count + 0.01) / 2, multiplier=inv_sqrt(listing_count)> log_noise;
  vector<lower=0>[intercepts_vary] between;
  vector<lower=0>[slopes_vary] between_slopes;
  vector<lower=-1, upper=1>[intercepts_vary * slopes_vary] linked;
}
transformed parameters {
  // Far below any data's noise, the sums would lose all their digits.
  real noise = 1e-6 + exp(log_noise);
}
model {
  matrix[4, 4] products;
  real log_determinants;
  (products, log_determinants) = weighted_products(all_spreads(noise, between, between_slopes, linked, fixed_spread),
                                                   members, listings, xx, roots, lever, mean_products,
                                                   cross_products, slope_products, 4);
  matrix[3, 3] precision = add_diag(products[1 : 3, 1 : 3], inv_square(prior_sd));
  real misfit = abs(products[4, 4] - products[4, 1 : 3] * (precision \ products[1 : 3, 4]))
                + leftover_squares / square(noise);
  target += -(log_determinants + log_determinant(precision) + misfit) / 2
            - (listing_count - 2 * sum(members)) * log(noise);
  target += student_t_lpdf(noise | 4, 0, 1) + log_noise;
  between ~ student_t(4, 0, 1);
  between_slopes ~ student_t(4, 0, 1);
  // LKJ(2).
  target += sum(log1m(square(linked)));
}
generated quantities {
  vector[4] spreads = all_spreads(noise, between, between_slopes, linked, fixed_spread);
  vector[3] line_mean;
  matrix[3, 3] line_covariance;
  real intercept;
  real slope;
  real context;
  real sigma = sd_y * noise;
  real sigma_intercept = sd_y * sqrt(square(spreads[2]) + 2 * zero_lever * prod(spreads[2 : 4])
                                     + square(zero_lever * spreads[3]));
  real sigma_slope = sd_y * per_x * spreads[3];
  real correlation = sd_y * (spreads[2] * spreads[4] + zero_lever * spreads[3]) / fmax(sigma_intercept, 1e-12);
  {
    matrix[4, 4] products = weighted_products(spreads, members, listings, xx, roots, lever, mean_products,
                                              cross_products, slope_products, 4).1;
    matrix[3, 3] covariance = inverse(add_diag(products[1 : 3, 1 : 3], inv_square(prior_sd)));
    line_covariance = (covariance + covariance') / 2;
    line_mean = line_covariance * products[1 : 3, 4];
    vector[3] line = line_mean + cholesky_decompose(line_covariance) * to_vector(normal_rng([0, 0, 0], 1));
    intercept = mean_y + sd_y * (line[1] + zero_x * (has_slope * line[2] + has_context * line[3]));
    slope = sd_y * per_x * line[2];
    context = sd_y * per_x * line[3];
  }
}
