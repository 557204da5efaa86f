/*
 * Results as files hold them: an ordered list of samples, each a label and a number. This is
 * nofib's model. Each distinct label is decoded once, when it is first seen, into a struct
 * label_info. batch.h arranges the samples for analysis. All zeroes is the empty list.
 */
#pragma once

#include "ghc-perf/base/interner.h"
#include "ghc-perf/base/number.h"
#include "ghc-perf/results/context_key.h"

/* What follows the benchmark in the labels that are not figures. */
#define PATH_META "meta"
#define PATH_BATCH "meta//batch"
#define PATH_ROUND "meta//run"
#define PATH_PROFILE "profile"
#define PATH_HEAP "heap profile"
#define PATH_SERIES "series"

/* What a label's rows mean, which follows from its text. */
enum label_role {
    ROLE_FIGURE,  /* Something that was measured. */
    ROLE_BATCH,   /* T//meta//batch//ID */
    ROLE_ROUND,   /* T//meta//run */
    ROLE_CONTEXT, /* T//meta//KEY//VALUE */
    ROLE_PROFILE, /* T//profile//... */
    ROLE_HEAP,    /* T//heap profile//... */
    ROLE_SERIES,  /* T//series//NAME//SECONDS */
};

/* Its texts are encoded, as label.h describes. */
struct label_info {
    const char *text;   /* The whole label, in canonical form. */
    const char *metric; /* The text after the benchmark; "" if there is none. */
    /* By role: a batch's ID, a context row's value, a series' time, or what follows the path. */
    const char *detail;
    uint32_t benchmark; /* Its number in results.benchmarks. */
    enum label_role role : 8;
    enum context_key key : 8; /* KEY_UNKNOWN for anything but a context row. */
};

/* A number is stored in pieces so that a sample takes 16 bytes. */
struct sample {
    uint32_t label;
    enum number_kind kind;
    union number_bits bits;
};

struct results {
    struct interner texts;
    struct interner benchmarks; /* names, encoded as in labels */
    ARRAY(struct label_info) labels;
    ARRAY(struct sample) samples;
};

void results_deinit(struct results *results);
#define AUTO_RESULTS(name) AUTO(results_deinit) struct results name = {0}

/* The number of the label with this canonical text. */
uint32_t results_label(struct results *results, struct span text);
/* The same for text from a file, which need not be canonical. */
uint32_t results_foreign_label(struct results *results, struct span text);
/* The label of BENCHMARK, then the ready-encoded PATH, then LAST unless that is NULL. */
uint32_t results_label_of(struct results *results, const char *benchmark, const char *path,
                          const char *last);

void results_add(struct results *results, uint32_t label, struct number value);
/* Adds a sample of FROM. */
void results_copy(struct results *results, const struct results *from, const struct sample *sample);

static inline struct number sample_number(const struct sample *sample)
{
    return (struct number){sample->kind, sample->bits};
}

static inline const struct label_info *sample_label(const struct results *results,
                                                    const struct sample *sample)
{
    return &results->labels.items[sample->label];
}

/* Tells for each sample whether a round of its batch opens there or later. The caller frees it. */
bool *results_find_later_rounds(const struct results *results);
