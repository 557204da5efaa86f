#include "ghc-perf/formats/save.h"

#include <errno.h>
#include <unistd.h>

#include "ghc-perf/base/system/atomic_file.h"
#include "ghc-perf/base/system/file.h"
#include "ghc-perf/formats/load.h"
#include "ghc-perf/results/context.h"

#define NOT_APPENDED "nothing is appended to such a file; choose another with -o"

/* Reads the file that is to be appended to, and fails if writing it again would lose anything. */
static struct error *read_old(const struct destination *destination, struct results *old,
                              const struct format **format)
{
    AUTO_STRBUF(bytes);
    struct source_file source = {.path = destination->path, .name = ""};
    struct loaded loaded = {0};
    TRY(file_read(destination->path, &bytes));
    TRY(error_hint(results_parse(&source, &bytes, old, &loaded), NOT_APPENDED));
    if (loaded.lossy || (loaded.format && !loaded.format->lossless))
        return error_new("%s holds text besides results, which would be lost; " NOT_APPENDED,
                         destination->path);
    *format = loaded.format;
    return NULL;
}

static const struct format *choose_format(const struct destination *destination,
                                          const struct format *old)
{
    if (destination->format)
        return destination->format;
    return old ? old : format_of_path(destination->path);
}

struct error *destination_check(const struct destination *destination)
{
    TRY(error_hint(atomic_file_check(destination->path), "choose another file with -o"));
    if (destination->append && !choose_format(destination, NULL)->lossless)
        return error_new("--append works with JSON, TSV and CSV only");
    if (!destination->append || atomic_file_is_direct(destination->path) ||
        !path_exists(destination->path))
        return NULL;
    AUTO_RESULTS(old);
    const struct format *format;
    return read_old(destination, &old, &format);
}

/* Unless REPLACE is set, this fails with EEXIST if the file exists by the time it is written. */
static struct error *write_file(const char *path, const struct format *format,
                                const struct results *results, bool replace,
                                const struct warner *warner)
{
    AUTO(atomic_file_deinit) struct atomic_file file = {0};
    if (format->check)
        TRY(format->check(results));
    TRY(atomic_file_open(path, &file));
    format->write(results, file.stream);
    TRY(atomic_file_commit(&file, replace));
    if (format->warn)
        format->warn(results, warner);
    return NULL;
}

static struct error *append_once(const struct destination *destination,
                                 const struct results *results, const struct warner *warner)
{
    AUTO_CLOSE int lock = -1;
    AUTO_RESULTS(all);
    const struct format *format = NULL;
    TRY(atomic_file_lock(destination->path, &lock));
    bool exists = lock >= 0;
    if (exists)
        TRY(read_old(destination, &all, &format));
    results_append(&all, results, NULL);
    return write_file(destination->path, choose_format(destination, format), &all, exists, warner);
}

struct error *destination_save(const struct destination *destination, const struct results *results,
                               const struct warner *warner)
{
    if (!destination->append || atomic_file_is_direct(destination->path))
        return write_file(destination->path, choose_format(destination, NULL), results, true,
                          warner);
    for (;;) {
        struct error *error = append_once(destination, results, warner);
        if (!error_has_errno(error, EEXIST))
            return error;
        /* Another writer created the file first, so append to that. */
        error_destroy(error);
    }
}

static char *rescue_in(const char *folder, const struct results *results)
{
    AUTO_FREE char *path = xasprintf("%s/ghc-perf-rescued.XXXXXX.json", folder);
    AUTO_CLOSE int fd = mkstemps(path, (int)strlen(".json"));
    if (fd < 0)
        return NULL;
    if (!failed(write_file(path, format_of_path(path), results, true, NULL)))
        return TAKE(path);
    unlink(path);
    return NULL;
}

/* If a full disk was the cause, the scratch folder may be on it too, and only memory has room. */
char *results_rescue(const struct results *results)
{
    char *path = rescue_in(scratch_folder(), results);
    return path ? path : rescue_in("/dev/shm", results);
}
