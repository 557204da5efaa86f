/* Reads the report of +RTS -pj, which GHC's rts/ProfilerReportJson.c writes. */
#include <assert.h>
#include <math.h>

#include "ghc-perf/base/json.h"
#include "ghc/trace/prof_report.h"

#define MICROSECOND 1e-6
/* No count of a real report comes near this, and sums of such counts stay finite. */
#define LARGEST_COUNT 0x1p64

static_assert(JSON_PARSER_MAX_DEPTH <= DEEPEST_CENTRE_STACK, "the parser limits the depth");

struct reader {
    struct prof_report *report;
    struct interner ids;     /* The file's number for each cost centre, as a double's bytes. */
    ARRAY(uint32_t) centres; /* For each of those, its number in the report. */
};

static void reader_deinit(struct reader *reader)
{
    interner_deinit(&reader->ids);
    free(reader->centres.items);
}

bool is_prof_json(struct span text)
{
    return span_starts(span_trim(text), "{") && span_find(text, "\"total_ticks\"") &&
           span_find(text, "\"cost_centres\"");
}

static struct error *count_at(json_t *object, const char *key, double *count)
{
    json_t *value = json_object_get(object, key);
    *count = json_number_value(value);
    if (!json_is_number(value) || *count < 0 || *count > LARGEST_COUNT)
        return error_new("\"%s\" is missing, or is not a count", key);
    return NULL;
}

static struct span key_of(const double *id)
{
    return (struct span){(const char *)id, sizeof *id};
}

static struct error *read_centre(struct reader *reader, json_t *centre)
{
    double id;
    TRY(count_at(centre, "id", &id));
    struct centre_name name = {
        .label = span_of(json_text_at(centre, "label")),
        .module = span_of(json_text_at(centre, "module")),
        .source = span_of(json_text_at(centre, "src_loc")),
    };
    if (!name.label.length || interner_add(&reader->ids, key_of(&id)) < reader->centres.count)
        return error_new("cost centre %.0f has no label, or is listed twice", id);
    ARRAY_PUSH(reader->centres, prof_report_add_centre(reader->report, name));
    return NULL;
}

static struct error *read_stack(struct reader *reader, json_t *node, size_t parent)
{
    struct centre_stack stack = {.parent = parent};
    double id;
    TRY(count_at(node, "id", &id));
    TRY(count_at(node, "ticks", &stack.own[CENTRE_TICKS]));
    TRY(count_at(node, "alloc", &stack.own[CENTRE_BYTES]));
    uint32_t known = interner_find(&reader->ids, key_of(&id));
    if (known >= reader->centres.count)
        return error_new("cost centre %.0f is in a stack, but not in \"cost_centres\"", id);
    stack.centre = reader->centres.items[known];
    size_t index = reader->report->stacks.count;
    ARRAY_PUSH(reader->report->stacks, stack);
    json_t *children = json_object_get(node, "children");
    for (size_t i = 0; i < json_array_size(children); i++)
        TRY(read_stack(reader, json_array_get(children, i), index));
    return NULL;
}

static void read_command(struct prof_report *report, json_t *root)
{
    json_t *arguments = json_object_get(root, "arguments");
    json_t *flags = json_object_get(root, "rts_arguments");
    /* The first argument is the program's path. The text form has only its name. */
    strvec_add(&report->command, json_text_at(root, "program"));
    for (size_t i = 1; i < json_array_size(arguments); i++)
        strvec_add(&report->command, or_empty(json_string_value(json_array_get(arguments, i))));
    for (size_t i = 0; i < json_array_size(flags); i++)
        prof_report_add_rts_flag(report,
                                 span_of(or_empty(json_string_value(json_array_get(flags, i)))));
}

static struct error *read_document(struct prof_report *report, json_t *root)
{
    AUTO(reader_deinit) struct reader reader = {.report = report};
    double microseconds;
    read_command(report, root);
    TRY(count_at(root, "tick_interval", &microseconds));
    report->tick_seconds = microseconds * MICROSECOND;
    TRY(count_at(root, "initial_capabilities", &report->capabilities));
    /* The runtime without threads writes 0 for its one capability. */
    report->capabilities = fmax(report->capabilities, 1);
    TRY(count_at(root, "total_ticks", &report->totals[CENTRE_TICKS]));
    TRY(count_at(root, "total_alloc", &report->totals[CENTRE_BYTES]));
    json_t *centres = json_object_get(root, "cost_centres");
    for (size_t i = 0; i < json_array_size(centres); i++)
        TRY(read_centre(&reader, json_array_get(centres, i)));
    return read_stack(&reader, json_object_get(root, "profile"), NO_PARENT);
}

struct error *prof_report_read_json(struct prof_report *report, const char *path, struct span text)
{
    json_auto_t *root = NULL;
    TRY(error_hint(json_parse(path, text, &root), "the report of +RTS -P has the same figures"));
    return error_at(read_document(report, root), "%s", path);
}
