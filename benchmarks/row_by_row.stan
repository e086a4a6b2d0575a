// The plain form of the category models, with a parameter for each category and a term for each listing.
// Its scales and priors are those of the model that it is compared with.
data {
  int listings;
  int categories;
  array[listings] int category;
  vector[listings] x;
  vector[listings] y;
  vector[categories] mean_x;
  real origin;
  int has_slope;
  int has_context;
  int intercepts_vary;
  int slopes_vary;
}
parameters {
  vector[3] line;
  real<lower=0> noise;
  vector<lower=0>[2] between;
  real<lower=-1, upper=1> linked;
  vector[categories] own_intercept;
  vector[categories] own_slope;
}
model {
  real correlation = linked * intercepts_vary;
  vector[categories] slopes = slopes_vary * between[2] * (correlation * own_intercept + sqrt(1 - square(correlation)) * own_slope);
  vector[categories] intercepts = intercepts_vary * between[1] * own_intercept - origin * slopes
                                  + line[1] + has_context * line[3] * mean_x;
  y ~ normal(intercepts[category] + (slopes_vary ? (line[2] + slopes)[category] .* x : has_slope * line[2] * x), noise);
  line ~ normal(0, 2.5);
  noise ~ student_t(4, 0, 1);
  between ~ student_t(4, 0, 1);
  target += log1m(square(linked));
  own_intercept ~ std_normal();
  own_slope ~ std_normal();
}
