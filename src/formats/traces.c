/* Reads the runtime's heap profiles (.hp) and eventlogs. ghc/trace/ parses them. */
#include "formats/import.h"
#include "ghc-perf/base/words.h"
#include "ghc-perf/formats/format.h"
#include "ghc-perf/ghc/trace/eventlog.h"
#include "ghc-perf/ghc/trace/heap_samples.h"
#include "ghc-perf/results/context.h"

/* Opens a batch of one run. One that was cut short is partial, and so passes no gate. */
static void open_run(struct source_file *source, struct results *results, const char *command,
                     bool is_cut_short)
{
    import_open_batch(source, results, source->name);
    results_add_context(results, source->name, KEY_SOURCE_FILE, source->path);
    results_add_context(results, source->name, KEY_COMMAND, command);
    if (is_cut_short) {
        results_add_context(results, source->name, KEY_INTERRUPTED, "the file ends early");
        warner_say(source->warner,
                   "%s is cut short, as when its program is killed or still runs; it is read as "
                   "far as it goes",
                   source->path);
    }
    results_open_round(results, source->name, 1);
}

static struct error *read_hp(struct source_file *source, struct results *results)
{
    AUTO(hp_file_deinit) struct hp_file file;
    struct error *error = hp_file_init(&file, source->text);
    TRY(source_file_error(source, file.fault, error));
    if (!file.profile.censuses.count)
        return error_new("%s has no whole sample with anything in it; take them more often, as "
                         "with +RTS -i0.01, or loosen a filter such as -hy<type>",
                         source->path);
    AUTO_FREE char *command = file.job.length ? span_dup(file.job) : NULL;
    open_run(source, results, command, file.is_cut_short);
    heap_profile_save(&file.profile, source->name, results);
    return NULL;
}

const struct format hp_format = {
    .name = "hp",
    .description = "a heap profile (.hp)",
    .recognise = is_hp_file,
    .read = read_hp,
};

static char *command_of(struct span arguments)
{
    AUTO_STRVEC(words);
    while (arguments.length) {
        size_t length = strnlen(arguments.data, arguments.length);
        strvec_adopt(&words, xstrndup(arguments.data, length));
        arguments = span_skip(arguments, length < arguments.length ? length + 1 : length);
    }
    return words.count ? words_quote(words.items) : NULL;
}

static void describe_runtime(struct results *results, const char *benchmark, struct span runtime)
{
    struct span version;
    if (!span_eat(&runtime, "GHC-") || !span_split(&runtime, " ", &version) || !runtime.data)
        return;
    AUTO_FREE char *version_text = span_dup(version);
    AUTO_FREE char *way = span_dup(runtime);
    results_add_context(results, benchmark, KEY_GHC_VERSION, version_text);
    results_add_context(results, benchmark, KEY_RTS_WAY, way);
}

static struct error *read_eventlog(struct source_file *source, struct results *results)
{
    AUTO(eventlog_deinit) struct eventlog log;
    TRY(error_at(eventlog_init(&log, source->text), "%s", source->path));
    if (!log.collections.items.count && !log.profile.censuses.count)
        return error_new("%s has no collections and no heap samples%s", source->path,
                         log.is_cut_short ? ", and is cut short; the runtime writes them out only "
                                            "every few megabytes, and as it ends"
                                          : "; run the program with +RTS -l, and -hT for samples");
    AUTO_FREE char *command = command_of(log.arguments);
    open_run(source, results, command, log.is_cut_short);
    describe_runtime(results, source->name, log.runtime);
    if (log.collections.items.count)
        results_add_context(results, source->name, KEY_GC_TRACE, GC_TRACE_BY_EVENTLOG);
    if (log.allocated_bytes > 0 && !log.is_cut_short)
        results_add(results, results_label_of(results, source->name, METRIC_ALLOCATED, NULL),
                    number_real(log.allocated_bytes));
    collections_save(&log.collections, source->name, results);
    if (log.profile.censuses.count)
        heap_profile_save(&log.profile, source->name, results);
    return NULL;
}

const struct format eventlog_format = {
    .name = "eventlog",
    .description = "an eventlog",
    .recognise = is_eventlog,
    .read = read_eventlog,
};
