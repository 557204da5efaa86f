/* Student's t and the normal distribution, as tests and confidence intervals need them. */
#pragma once

/* The chance of a value at least as far from zero as T, on either side. */
double t_two_sided(double t, double freedom);
/* The T for which that chance is ALPHA: 0.05 gives the factor of a 95% interval. */
double t_critical(double alpha, double freedom);
/* Like t_critical, for the normal distribution. */
double normal_critical(double alpha);
