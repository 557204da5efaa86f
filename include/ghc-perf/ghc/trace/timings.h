/*
 * What the compiler says of its own phases under -ddump-timings. It prints a line on stdout as each
 * phase ends, with bytes and milliseconds of CPU time:
 *
 *     Simplifier [Main]: alloc=221700504 time=303.604
 *
 * Some phases have no module, and a phase may be repeated. Whatever its verbosity, the compiler
 * also prints a heading on stderr as each phase begins, which may take several lines:
 *
 *     *** Simplifier [Main]:
 */
#pragma once

#include "ghc-perf/base/strbuf.h"
#include "ghc-perf/base/tally.h"
#include "ghc-perf/results/results.h"

#define TIMINGS_FLAG "-ddump-timings"
#define TO_FILE_FLAG "-ddump-to-file"
#define TIMINGS_FILE_ENDING ".dump-timings"

/* The sums of the lines that have been read. All zeroes is none. */
struct timings {
    struct tally figures; /* By metric. */
    size_t module_lines;  /* The lines that have anything in brackets. */
    bool has_prefixes;    /* The first of those had text before its phase, as in some logs. */
};

void timings_deinit(struct timings *timings);
/* Adds LINE if it is a timing, and returns whether it was. */
bool timings_add_line(struct timings *timings, struct span line);
/*
 * Returns what stands before the phase's name in LINE, if that is a timing. Code that the compiler
 * runs, such as a splice, may have left its last line unfinished.
 */
struct span timing_foreign_text(struct span line);
/* Whether LINE starts as a timing does, even if it is cut short or damaged further on. */
bool timing_is_begun(struct span line);
/* Adds all the timings in TEXT, which may hold other lines too. */
void timings_add_text(struct timings *timings, struct span text);
/* Adds the figures to the open round of BENCHMARK. */
void timings_save(const struct timings *timings, const char *benchmark, struct results *results);

/*
 * Reads the timings from a compiler's stdout and stderr as they stream past, and takes them out.
 * A new filter is all zeroes, apart from its first two fields.
 */
struct timings_filter {
    bool keeps_lines, keeps_headings; /* The user's own flags ask for them. */
    struct timings timings;
    size_t module_headings; /* The headings that end with anything in brackets. */
    struct strbuf held_stdout, held_stderr;
};

/* Frees what the last run left. The first two fields are kept. */
void timings_filter_reset(struct timings_filter *filter);
/* These take the next BYTES of a stream, and add to OUT what is to be passed on. */
void timings_filter_stdout(struct timings_filter *filter, struct span bytes, struct strbuf *out);
void timings_filter_stderr(struct timings_filter *filter, struct span bytes, struct strbuf *out);
/* Whether every phase that began has had its line. Those of a module may have gone to a file. */
bool timings_filter_is_whole(const struct timings_filter *filter);
