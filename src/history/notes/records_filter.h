/* Keeping only some of the batches in a note of records. A merge is built from this. */
#pragma once

#include "ghc-perf/base/error.h"
#include "ghc-perf/base/strbuf.h"

/*
 * Decides whether to keep one item of a note: a batch, a reason why the commit is broken, or a
 * damaged line. KEY is the same for all copies of that item.
 */
typedef bool records_predicate(void *data, const char *key);

/*
 * Calls KEEP once for each item of NOTE, in order, and appends the records to OUT with only the
 * items that it keeps. OUT may be NULL. It fails only on a record of a later release.
 */
MUST_USE struct error *records_filter(struct span note, records_predicate *keep, void *data,
                                      struct strbuf *out);
