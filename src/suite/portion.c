#include "suite/portion.h"

#include "ghc-perf/base/system/signals.h"
#include "ghc-perf/suite/trial.h"
#include "suite/nofib/build.h"

/* Builds differ in length, so each job needs a few of them to keep all busy until near the end. */
enum { BUILDS_PER_JOB = 4 };

struct portion {
    const struct session_group *group;
    const struct strvec *names;
    size_t start, end; /* Its place among the names. */
    /* For each of its nofib benchmarks in turn, a build for each session. */
    ARRAY(struct nofib_build) builds;
};

static void portion_deinit(struct portion *portion)
{
    for (size_t i = 0; i < portion->builds.count; i++)
        nofib_build_deinit(&portion->builds.items[i]);
    free(portion->builds.items);
}

static void announce(const struct portion *portion, size_t index)
{
    const struct session_group *group = portion->group;
    const char *name = portion->names->items[index];
    if (group->is_built)
        warner_say(group->progress, "%zu of %zu: %s", index + 1, portion->names->count, name);
    else
        warner_say(group->progress, "%s", name);
}

static struct error *build_all(struct portion *portion)
{
    const struct session_group *group = portion->group;
    for (size_t i = portion->start; i < portion->end; i++) {
        for (size_t j = 0; j < group->count; j++) {
            const struct suite *suite = group->sessions[j].suite;
            const struct benchmark *benchmark = suite_find(suite, portion->names->items[i]);
            if (benchmark->nofib)
                ARRAY_PUSH(portion->builds,
                           (struct nofib_build){.suite = suite, .benchmark = benchmark});
        }
    }
    unsigned jobs = group->jobs ? group->jobs : 1;
    return nofib_builds_make(portion->builds.items, portion->builds.count, jobs);
}

static const struct nofib_build *build_of(const struct portion *portion,
                                          const struct benchmark *benchmark)
{
    for (size_t i = 0; i < portion->builds.count; i++)
        if (portion->builds.items[i].benchmark == benchmark)
            return &portion->builds.items[i];
    return NULL;
}

static struct error *run_one(const struct portion *portion, const char *name,
                             struct receiver receiver)
{
    const struct session_group *group = portion->group;
    AUTO_FREE struct trial *trials = xcalloc(group->count, sizeof *trials);
    AUTO_FREE struct results *parts = xcalloc(group->count, sizeof *parts);
    for (size_t i = 0; i < group->count; i++) {
        const struct suite *suite = group->sessions[i].suite;
        const struct benchmark *benchmark = suite_find(suite, name);
        trials[i] = (struct trial){.suite = suite,
                                   .benchmark = benchmark,
                                   .build = build_of(portion, benchmark),
                                   .into = &parts[i],
                                   .log = -1};
    }
    struct trial_options options = {.repeat = group->repeat,
                                    .warner = group->warner,
                                    .used = &group->sessions->declared_metrics};
    struct error *error = trials_run(trials, group->count, &options);
    if (!error)
        error = receiver.receive(receiver.data, name, parts);
    for (size_t i = 0; i < group->count; i++) {
        free(trials[i].failure);
        results_deinit(&parts[i]);
    }
    return error;
}

static struct error *measure_portion(struct portion *portion, struct receiver receiver)
{
    bool is_alone = portion->end - portion->start == 1;
    if (is_alone)
        announce(portion, portion->start);
    else
        warner_say(portion->group->progress, "building %zu to %zu of %zu", portion->start + 1,
                   portion->end, portion->names->count);
    TRY(build_all(portion));
    for (size_t i = portion->start; i < portion->end && !signals_received(); i++) {
        if (!is_alone)
            announce(portion, i);
        TRY(run_one(portion, portion->names->items[i], receiver));
    }
    return NULL;
}

struct error *portions_measure(const struct session_group *group, const struct strvec *names,
                               struct receiver receiver)
{
    size_t size = 1;
    if (group->jobs > 1)
        size += (size_t)BUILDS_PER_JOB * group->jobs / group->count;
    for (size_t start = 0; start < names->count && !signals_received(); start += size) {
        size_t end = start + size < names->count ? start + size : names->count;
        AUTO(portion_deinit)
        struct portion portion = {.group = group, .names = names, .start = start, .end = end};
        TRY(measure_portion(&portion, receiver));
    }
    return NULL;
}
