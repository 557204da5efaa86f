/* The lines that gipeda's log2csv prints: NAME;MEAN for each figure. */
#include "ghc-perf/base/number.h"
#include "ghc-perf/formats/format.h"
#include "ghc-perf/formats/servers/export.h"
#include "ghc-perf/results/encodings/safe_cell.h"
#include "ghc-perf/stats/describe.h"

/* As in our own CSV, whatever could end the cell or start a formula is percent-encoded. */
static void write_name(struct strbuf *out, const char *name)
{
    struct span rest = span_of(name);
    if (strspn(name, "=+-@")) {
        safe_cell_escape(out, span_head(rest, 1), "=+-@");
        rest = span_skip(rest, 1);
    }
    safe_cell_escape(out, rest, ";\"");
}

static struct error *export(const struct side *side, const struct origin *origin,
                            const struct warner *warner, struct strbuf *out)
{
    AUTO(exports_deinit) struct exports exports;
    TRY(exports_init(&exports, side, origin));
    for (size_t i = 0; i < exports.count; i++) {
        const struct column *column = exports.items[i].column;
        AUTO_FREE char *name = exported_name(&exports.items[i]);
        double mean = stats_mean(column->values.items, column->values.count);
        char digits[NUMBER_TEXT_SIZE];
        write_name(out, name);
        strbuf_printf(out, ";%s\n", number_format(number_real(mean), digits).data);
    }
    return NULL;
}

const struct format gipeda_format = {
    .name = "gipeda",
    .export = export,
};
