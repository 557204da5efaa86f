/* Figures and metrics as people read them in reports. The caller frees each text. */
#pragma once

#include "ghc-perf/results/metric.h"

/* Four significant digits, such as "445.2 ms" or "189.1 MB". Bytes go in powers of 1000. */
char *human_value(double value, enum unit unit);
/* Like human_value, followed by the user's own name for the unit, if there is one. */
char *human_figure(double value, const struct metric_info *info);
/* A fraction as a percentage of two significant digits. */
char *human_percent(double fraction);
/* A change with its sign, such as "+2.5%"; or for a steep fall, "204 times less". */
char *human_change(double fraction);
/* The same, but always as a percentage, for where room is short. */
char *human_signed_percent(double fraction);
/* The interval of such a change: "+1.9..+3.1%", or "190..220 times". */
char *human_interval(double low, double high);
/* "30 times", or "1.25 times". */
char *human_ratio(double larger, double smaller);
/* A rough length of time, such as "12 s" or "3 min". */
char *human_duration(double seconds);
/* A metric's name for a table: its last part where that says enough. */
char *human_metric(const char *metric);
/* Like human_metric, but a user's metric starts with "user/", so it cannot pass for one of ours. */
char *human_metric_apart(const char *metric);
