#include "ghc-perf/history/baselines/own_suite.h"

#include "ghc-perf/base/system/file.h"
#include "ghc-perf/base/text.h"
#include "ghc-perf/suite/suite.h"

static struct error *read_suite(const struct repository *repository, const char *id,
                                struct strbuf *text)
{
    AUTO_FREE char *here = path_absolute(".");
    const char *within = path_within(here, repository->top);
    AUTO_FREE char *path = xasprintf("%s/" DEFAULT_SUITE, within ? within : "");
    AUTO_FREE char *name =
        id ? xasprintf("%s:%s", id, path + 1) : xasprintf("%s%s", repository->top, path);
    TRY(id ? GIT(repository, text, "cat-file", "blob", name) : file_read_text(name, text));
    return text_decode(text);
}

void side_expect_own_suite(struct side *side, const struct repository *repository, const char *id)
{
    AUTO_STRBUF(text);
    AUTO(suite_deinit) struct suite suite = {0};
    /* No glob matches anything in /dev/null. */
    if (failed(read_suite(repository, id, &text)) ||
        failed(suite_parse(&suite, DEFAULT_SUITE, strbuf_span(&text), "/dev/null")))
        return;
    for (size_t i = 0; i < suite.benchmarks.count; i++)
        side_expect(side, suite.benchmarks.items[i].name, ABSENCE_LEFT_OUT);
}
