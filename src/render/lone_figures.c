#include "render/lone_figures.h"

#include "ghc-perf/results/label.h"

enum { MOST_NAMED = 5 };

/* From the largest to the smallest. What goes with a larger thing is not named by itself. */
enum subject { OF_BENCHMARK, OF_MODULE, OF_PHASE, SUBJECTS };

/* Returns the part of the METRIC that follows MARK, or NULL. The caller frees it. */
static char *part_after(const char *metric, const char *mark)
{
    const char *found = strstr(metric, mark);
    if (!found)
        return NULL;
    struct span rest = span_of(found + strlen(mark));
    struct span part;
    span_split(&rest, LABEL_SEPARATOR, &part);
    return label_decoded(part);
}

/* Sets the names of a row's figure, for the caller to free. Returns what it is a figure of. */
static enum subject name_row(const struct compare_row *row, char *names[static SUBJECTS])
{
    const char *metric = row->rule->metric;
    AUTO_FREE char *module = metric_module(metric);
    names[OF_BENCHMARK] = xstrdup(row->benchmark);
    names[OF_MODULE] = module ? xasprintf("%s %s", row->benchmark, module) : NULL;
    names[OF_PHASE] = part_after(metric, PHASES_MARK);
    if (names[OF_PHASE])
        return OF_PHASE;
    return module ? OF_MODULE : OF_BENCHMARK;
}

/* Adds the name of the row's figure to FOUND, if it is of SUBJECT and of nothing found before. */
static void add_name(struct interner found[static SUBJECTS], enum subject subject,
                     const struct compare_row *row)
{
    char *names[SUBJECTS];
    bool is_wanted = name_row(row, names) == subject;
    for (enum subject larger = 0; larger < subject; larger++)
        if (names[larger] && interner_has(&found[larger], names[larger]))
            is_wanted = false;
    if (is_wanted)
        interner_add(&found[subject], span_of(names[subject]));
    for (size_t i = 0; i < SUBJECTS; i++)
        free(names[i]);
}

/* The caller frees the text. */
static char *short_list(const struct interner *names)
{
    struct strbuf list = {0};
    for (uint32_t i = 0; i < names->entries.count && i < MOST_NAMED; i++)
        strbuf_list(&list, ", ", interner_text(names, i));
    if (names->entries.count > MOST_NAMED)
        strbuf_printf(&list, " and %zu more", names->entries.count - MOST_NAMED);
    return strbuf_take(&list);
}

void lone_figures_render(struct strbuf *out, const struct style *style,
                         const struct metric_groups *groups, enum verdict verdict)
{
    static const char *const leads[SUBJECTS] = {
        [OF_BENCHMARK] = "figures of",
        [OF_MODULE] = "figures of the modules",
        [OF_PHASE] = "these phases, in some compiles or in all:",
    };
    struct interner found[SUBJECTS] = {0};
    for (enum subject subject = 0; subject < SUBJECTS; subject++) {
        for (size_t i = 0; i < groups->count; i++)
            for (size_t j = 0; j < groups->items[i].rows.count; j++)
                if (groups->items[i].rows.items[j]->judgement.verdict == verdict)
                    add_name(found, subject, groups->items[i].rows.items[j]);
        AUTO_FREE char *list = short_list(&found[subject]);
        if (found[subject].entries.count)
            style_note(out, style, "The %s side lacks %s %s.",
                       verdict == VERDICT_ADDED ? "base" : "new", leads[subject], list);
    }
    for (size_t i = 0; i < SUBJECTS; i++)
        interner_deinit(&found[i]);
}
