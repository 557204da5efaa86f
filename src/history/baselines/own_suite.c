#include "ghc-perf/history/baselines/own_suite.h"

#include "ghc-perf/base/system/file.h"
#include "ghc-perf/base/text.h"
#include "ghc-perf/suite/suite.h"

/* Reads the default suite file of the current folder, at the commit ID or in the checkout. */
static struct error *read_suite(const struct repository *repository, const char *id,
                                struct strbuf *text)
{
    AUTO_FREE char *here = path_absolute(".");
    const char *within = path_within(here, repository->top);
    /* This is relative to the top of the checkout, but starts with a slash. */
    AUTO_FREE char *path = xasprintf("%s/" DEFAULT_SUITE, or_empty(within));
    if (id) {
        AUTO_FREE char *blob = xasprintf("%s:%s", id, path + strlen("/"));
        TRY(GIT(repository, text, "cat-file", "blob", blob));
    } else {
        AUTO_FREE char *file = xasprintf("%s%s", repository->top, path);
        TRY(file_read_text(file, text));
    }
    return text_decode(text);
}

void side_expect_own_suite(struct side *side, const struct repository *repository, const char *id)
{
    AUTO_STRBUF(text);
    AUTO(suite_deinit) struct suite suite = {0};
    /* With /dev/null as the suite's folder, its globs match nothing. */
    if (failed(read_suite(repository, id, &text)) ||
        failed(suite_parse(&suite, DEFAULT_SUITE, strbuf_span(&text), "/dev/null")))
        return;
    for (size_t i = 0; i < suite.benchmarks.count; i++)
        side_expect(side, suite.benchmarks.items[i].name, ABSENCE_LEFT_OUT);
}
