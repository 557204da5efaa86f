#include "formats/import.h"

#include <inttypes.h>

#include "ghc-perf/base/pasted.h"
#include "ghc-perf/base/random.h"
#include "ghc-perf/base/system/file.h"
#include "ghc-perf/ghc/rts/report.h"
#include "ghc-perf/results/context.h"

/* Two files with the same text may be of separate runs, so the file's stamp counts too. */
static uint64_t identity_of(const struct source_file *source)
{
    struct file_stamp stamp = file_stamp_of(source->path);
    if (!stamp.inode)
        return random_bits();
    uint64_t text_hash = span_hash(source->text);
    uint64_t stamp_hash = span_hash((struct span){(const char *)&stamp, sizeof stamp});
    return text_hash << 32 | stamp_hash;
}

void import_open_batch(struct source_file *source, struct results *results, const char *benchmark)
{
    if (!source->identity)
        source->identity = identity_of(source);
    AUTO_FREE char *id = xasprintf("%016" PRIx64, source->identity + results->samples.count);
    results_open_batch(results, benchmark, id);
}

struct error *import_pasted(struct source_file *source, struct results *results,
                            struct error *(*read)(struct source_file *source,
                                                  struct results *results))
{
    AUTO_STRBUF(text);
    pasted_plain(&text, source->text);
    struct source_file plain = *source;
    plain.text = strbuf_span(&text);
    return read(&plain, results);
}

bool import_has_rts_report(struct span text)
{
    AUTO(rts_reports_deinit) struct rts_reports reports;
    rts_reports_init(&reports, text);
    return reports.count > 0;
}
