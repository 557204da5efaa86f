#include "counters/event_pfm.h"

#include <perfmon/pfmlib_perf_event.h>

#include "ghc-perf/base/memory.h"
#include "ghc-perf/base/span.h"

/* Returns libpfm4's status. *INDEX is libpfm4's number for the event. */
static int encode(const char *name, struct perf_event_attr *attr, int *index)
{
    /* libpfm4 may know a newer and larger version of the structure than we do. */
    union {
        struct perf_event_attr attr;
        char room[512];
    } encoded = {.room = ""};
    pfm_perf_encode_arg_t encoding = {.attr = &encoded.attr, .size = sizeof encoding};
    int status = pfm_initialize();
    if (status == PFM_SUCCESS)
        status = pfm_get_os_event_encoding(name, PFM_PLM0 | PFM_PLM3, PFM_OS_PERF_EVENT, &encoding);
    *attr = encoded.attr;
    *index = encoding.idx;
    return status;
}

static int pmu_info(int pmu, pfm_pmu_info_t *info)
{
    *info = (pfm_pmu_info_t){.size = sizeof *info};
    return pfm_get_pmu_info((pfm_pmu_t)pmu, info);
}

/*
 * Moves *PMU, which starts at -1, on to the next core PMU. Returns false after the last one.
 *
 * The library that runs may know more PMUs than PFM_PMU_MAX, which comes from the header that we
 * were built with. So we count up until it answers that the number is invalid, and not merely that
 * it does not support that PMU.
 */
static bool next_core_pmu(int *pmu, pfm_pmu_info_t *info)
{
    for (;;) {
        int status = pmu_info(++*pmu, info);
        if (status == PFM_SUCCESS && info->type == PFM_PMU_TYPE_CORE)
            return true;
        if (status != PFM_SUCCESS && status != PFM_ERR_NOTSUPP)
            return false;
    }
}

static const char *first_model_with(const char *name)
{
    pfm_pmu_info_t info;
    for (int pmu = -1; next_core_pmu(&pmu, &info);) {
        AUTO_FREE char *prefix = xasprintf("%s::", info.name);
        AUTO_FREE char *full = xasprintf("%s%s", starts_with(name, prefix) ? "" : prefix, name);
        if (pfm_find_event(full) >= 0)
            return info.desc;
    }
    return NULL;
}

/*
 * Returns the description of some CPU that has the event, or NULL. libpfm4 opens the tables of
 * other CPUs only if a variable asks for that as it starts.
 */
static const char *other_model_with(const char *name)
{
    static const char variable[] = "LIBPFM_ENCODE_INACTIVE";
    bool was_unset = !getenv(variable);
    pfm_terminate();
    if (was_unset)
        setenv(variable, "1", 1);
    const char *model = pfm_initialize() == PFM_SUCCESS ? first_model_with(name) : NULL;
    if (was_unset)
        unsetenv(variable);
    pfm_terminate();
    return model;
}

/* Whether every core of a hybrid CPU gives the code the same meaning. */
static bool is_architectural(const pfm_pmu_info_t *pmu, const struct perf_event_attr *attr)
{
    return attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE ||
           equal(pmu->name, "ix86arch") ||
           (starts_with(pmu->name, "arm_") && attr->config < ARM_COMMON_EVENTS);
}

/* Fills in EVENT from what encode gave. */
static void fill_event(struct event *event, const struct perf_event_attr *attr, int index)
{
    pfm_event_info_t info = {.size = sizeof info};
    pfm_pmu_info_t pmu;
    event->attr = (struct perf_event_attr){.type = attr->type,
                                           .config = attr->config,
                                           .config1 = attr->config1,
                                           .config2 = attr->config2,
                                           .exclude_user = attr->exclude_user,
                                           .exclude_kernel = attr->exclude_kernel};
    event->levels_given = attr->exclude_user || attr->exclude_kernel;
    if (attr->type == PERF_TYPE_SOFTWARE || attr->type == PERF_TYPE_TRACEPOINT ||
        pfm_get_event_info(index, PFM_OS_NONE, &info) != PFM_SUCCESS ||
        pmu_info((int)info.pmu, &pmu) != PFM_SUCCESS)
        return;
    event->hardware = pmu.type != PFM_PMU_TYPE_UNCORE;
    event->ambiguous = event->hardware && cpu_is_hybrid() && !is_architectural(&pmu, attr);
}

struct error *event_pfm_find(const char *name, struct event *event, bool *found)
{
    struct perf_event_attr attr;
    int index;
    /* libpfm4 would take a comma for the end of the name. */
    int status = strchr(name, ',') ? PFM_ERR_NOTFOUND : encode(name, &attr, &index);
    if (status == PFM_SUCCESS) {
        fill_event(event, &attr, index);
        *found = true;
        return NULL;
    }
    const char *model = other_model_with(name);
    if (model)
        event->absence = xasprintf("libpfm4 knows it for other CPUs (%s), not for this one", model);
    *found = model != NULL;
    if (model || status == PFM_ERR_NOTFOUND || status == PFM_ERR_NOTSUPP)
        return NULL;
    return error_new("%s; the modifiers :u and :k work with every event", pfm_strerror(status));
}

/* An event with unit masks is listed once for each of them. */
static void list_event(struct event_catalogue *catalogue, int index)
{
    pfm_event_info_t event = {.size = sizeof event};
    if (pfm_get_event_info(index, PFM_OS_NONE, &event) != PFM_SUCCESS)
        return;
    size_t before = catalogue->count;
    for (int i = 0; i < event.nattrs; i++) {
        pfm_event_attr_info_t mask = {.size = sizeof mask};
        if (pfm_get_event_attr_info(index, i, PFM_OS_NONE, &mask) == PFM_SUCCESS &&
            mask.type == PFM_ATTR_UMASK)
            ARRAY_PUSH(*catalogue, (struct event_entry){xasprintf("%s:%s", event.name, mask.name),
                                                        xstrdup(mask.desc), "libpfm4"});
    }
    if (catalogue->count == before)
        ARRAY_PUSH(*catalogue,
                   (struct event_entry){xstrdup(event.name), xstrdup(event.desc), "libpfm4"});
}

void event_pfm_list(struct event_catalogue *catalogue)
{
    if (pfm_initialize() != PFM_SUCCESS)
        return;
    pfm_pmu_info_t info;
    for (int pmu = -1; next_core_pmu(&pmu, &info);) {
        if (!info.is_present)
            continue;
        for (int index = info.first_event; index >= 0; index = pfm_get_event_next(index))
            list_event(catalogue, index);
    }
}
