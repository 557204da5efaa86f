/* Fitting a line to points whose errors only ever add to them. */
#pragma once

#include <stddef.h>

/*
 * The slope of the line that lies under all the points, and is nearest to them in sum. Only points
 * whose X exceeds that of all before them count. It is NaN unless there are two such.
 */
double stats_lower_slope(const double *x, const double *y, size_t count);
