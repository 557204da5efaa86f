/* Student's t distribution. */
#pragma once

/* The chance of a value at least as far from zero as T, on either side. */
double t_two_sided(double t, double freedom);
/* The T for which that chance is ALPHA: 0.05 gives the factor of a 95% interval. */
double t_critical(double alpha, double freedom);
/* The same for the normal distribution. */
double normal_critical(double alpha);
