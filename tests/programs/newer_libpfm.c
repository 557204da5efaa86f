/*
 * Stands in for a libpfm4 that is newer than the header which ghc-perf was built with. It has one
 * PMU, that of an efficiency core, with a number that the header does not know.
 */
#include <linux/perf_event.h>
#include <perfmon/pfmlib.h>
#include <string.h>

enum { ONLY_PMU = PFM_PMU_MAX + 5, ATOM_TYPE = 10 };

pfm_err_t pfm_initialize(void)
{
    return PFM_SUCCESS;
}

void pfm_terminate(void)
{
}

pfm_err_t pfm_get_pmu_info(pfm_pmu_t pmu, pfm_pmu_info_t *info)
{
    if ((int)pmu != ONLY_PMU)
        return (int)pmu < ONLY_PMU ? PFM_ERR_NOTSUPP : PFM_ERR_INVAL;
    info->name = info->desc = "small";
    info->type = PFM_PMU_TYPE_CORE;
    info->is_present = 1;
    return PFM_SUCCESS;
}

int pfm_get_event_next(int index)
{
    return -1;
}

pfm_err_t pfm_get_event_info(int index, pfm_os_t system, pfm_event_info_t *info)
{
    info->name = info->desc = "OFFCORE_DEMAND";
    info->pmu = (pfm_pmu_t)ONLY_PMU;
    return PFM_SUCCESS;
}

pfm_err_t pfm_get_os_event_encoding(const char *name, int levels, pfm_os_t system, void *encoding)
{
    /* The pointer to the attr is the first member of the encoding. */
    struct perf_event_attr *attr = *(struct perf_event_attr **)encoding;
    attr->type = ATOM_TYPE;
    attr->config = 0x1b7;
    attr->config1 = 0x10001;
    return strcmp(name, "OFFCORE_DEMAND") == 0 ? PFM_SUCCESS : PFM_ERR_NOTFOUND;
}
