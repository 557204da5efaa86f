/*
 * The weight of a stack is how much of something it accounts for. All weights of one profile have
 * one unit. To add a unit, give it a constant here and a row in weight.c.
 */
#pragma once

#include "ghc-perf/results/metric.h"

enum weight_unit {
    WEIGHT_SECONDS, /* Of CPU time. */
    WEIGHT_BYTES,
    WEIGHT_EVENTS,
    WEIGHT_WALL,  /* Elapsed seconds, of each Haskell thread by itself. */
    WEIGHT_TICKS, /* Seconds, as the timer of a profiling build counts them. */
    WEIGHT_UNITS,
};

struct weight_unit_info {
    const char *name; /* As JSON reports give it. */
    /* What follows "profile//" in labels. Scripts rely on profile//stack holding CPU seconds. */
    const char *path;

    /* For reports. */
    enum unit shown_as;
    bool is_whole;       /* Fractions are rounded away. */
    bool is_cpu_time;    /* It can be compared with the times of a run. */
    const char *column;  /* The title of a column of weights. */
    const char *caption; /* It follows an amount, as in "1.2 s of CPU time". */

    /* For other tools. Each scale turns a weight into the integer that the tool takes. */
    double folded_scale;
    double pprof_scale;
    const char *pprof_type, *pprof_unit;
    const char *speedscope_unit;
};

const struct weight_unit_info *weight_unit_info(enum weight_unit unit);
