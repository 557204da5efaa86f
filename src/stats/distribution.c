#include "ghc-perf/stats/distribution.h"

#include <math.h>

static double away_from_zero(double value)
{
    return fabs(value) < 1e-300 ? 1e-300 : value;
}

/* The continued fraction of the incomplete beta function (DLMF 8.17.22), by Lentz's method. */
static double beta_fraction(double a, double b, double x)
{
    double value = 1;
    double numerators = 1;
    double denominators = 0;
    for (int step = 1; step < 100000; step++) {
        double m = floor(step / 2.0);
        double term = step % 2 ? -(a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1))
                               : m * (b - m) * x / ((a + 2 * m - 1) * (a + 2 * m));
        denominators = 1 / away_from_zero(1 + term * denominators);
        numerators = away_from_zero(1 + term / numerators);
        value *= numerators * denominators;
        if (fabs(numerators * denominators - 1) < 1e-15)
            break;
    }
    return 1 / value;
}

/* The regularised incomplete beta function. Y is 1 - X, passed apart to keep its precision. */
static double incomplete_beta(double a, double b, double x, double y)
{
    if (x <= 0 || y <= 0)
        return x <= 0 ? 0 : 1;
    double front = exp(lgamma(a + b) - lgamma(a) - lgamma(b) + a * log(x) + b * log(y));
    if (x < (a + 1) / (a + b + 2))
        return front * beta_fraction(a, b, x) / a;
    return 1 - front * beta_fraction(b, a, y) / b;
}

double t_two_sided(double t, double freedom)
{
    double square = t * t;
    if (isinf(square))
        return 0;
    return incomplete_beta(freedom / 2, 0.5, freedom / (freedom + square),
                           square / (freedom + square));
}

/* Both tails are convex, so Newton's method from below rises to the root and never passes it. */
double normal_critical(double alpha)
{
    static double last_alpha;
    static double z;
    if (alpha == last_alpha)
        return z;
    last_alpha = alpha;
    z = 0;
    for (int step = 0; step < 500; step++) {
        double rise = (erfc(z / M_SQRT2) - alpha) / (sqrt(2 / M_PI) * exp(-z * z / 2));
        z += rise;
        if (!(rise > z * 1e-14))
            break;
    }
    return z;
}

double t_critical(double alpha, double freedom)
{
    double log_peak = lgamma((freedom + 1) / 2) - lgamma(freedom / 2) - log(freedom * M_PI) / 2;
    /* The first terms of the Cornish-Fisher expansion, which fall a little short. */
    double z = alpha == 0.05 ? 1.959963984540054 : normal_critical(alpha);
    double t = z + (z * z * z + z) / (4 * freedom) +
               (5 * pow(z, 5) + 16 * z * z * z + 3 * z) / (96 * freedom * freedom);
    for (int step = 0; step < 500; step++) {
        double density = exp(log_peak - (freedom + 1) / 2 * log1p(t * t / freedom));
        double rise = (t_two_sided(t, freedom) - alpha) / (2 * density);
        t += rise;
        if (!(fabs(rise) > t * 1e-6))
            break; /* the error left is about this step squared */
    }
    return t;
}
