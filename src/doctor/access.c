/* Checks what this process is allowed and able to measure. Each answer comes from trying it. */
#include <errno.h>
#include <unistd.h>

#include "ghc-perf/base/system/file.h"
#include "ghc-perf/base/system/subprocess.h"
#include "ghc-perf/counters/plan.h"
#include "ghc-perf/doctor/checkup.h"
#include "ghc-perf/linux/perf_open.h"
#include "ghc-perf/linux/ptrace_access.h"

#define ALLOW_USER_SPACE "sudo sysctl kernel.perf_event_paranoid=2"
#define ALLOW_KERNEL "sudo sysctl kernel.perf_event_paranoid=1"

/* Returns 0 if a software event opens, and otherwise the errno. */
static int try_software(bool with_kernel)
{
    struct perf_event_attr attr = {.type = PERF_TYPE_SOFTWARE,
                                   .config = PERF_COUNT_SW_PAGE_FAULTS,
                                   .disabled = true,
                                   .exclude_kernel = !with_kernel,
                                   .exclude_hv = !with_kernel};
    AUTO_CLOSE int fd = perf_open(attr, 0, -1, -1);
    return fd < 0 ? errno : 0;
}

/* PRESENT and MISSING list the default events that open, and those that do not. */
static void check_usable_pmu(struct checkup *checkup, const struct counter_plan *plan,
                             const char *pmu, const char *present, const char *missing)
{
    if (!counter_plan_group_runs(plan, 1))
        checkup_add(checkup, "pmu", CHECK_LACKING, "pgrep -a perf",
                    "its events open but never run: something else holds all its counters");
    else if (*missing)
        checkup_add(checkup, "pmu", CHECK_OK, NULL, "%s counts %s; it lacks %s", pmu, present,
                    missing);
    else
        checkup_add(checkup, "pmu", CHECK_OK, NULL, "%s counts %s", pmu, present);
}

/* ALLOWED says whether perf_event_open works at all. */
static void check_pmu(struct checkup *checkup, bool allowed)
{
    AUTO_STRVEC(names);
    AUTO(counter_plan_deinit) struct counter_plan plan = {0};
    if (failed(event_list_split(DEFAULT_EVENTS, &names)) ||
        failed(counter_plan_init(&plan, &names)))
        return;
    AUTO_STRBUF(present);
    AUTO_STRBUF(missing);
    for (size_t i = 0; i < plan.counters.count; i++) {
        const struct counter *counter = &plan.counters.items[i];
        strbuf_list(counter->event.absence ? &missing : &present, ", ", counter->name);
    }
    AUTO_STRBUF(pmus);
    for (size_t i = 0; i < pmus_get()->cores; i++)
        strbuf_list(&pmus, " and ", pmus_get()->items[i].name);

    if (present.length)
        check_usable_pmu(checkup, &plan, pmus.length ? pmus.data : "it", present.data,
                         strbuf_text(&missing));
    else if (pmus.length)
        checkup_add(checkup, "pmu", CHECK_LACKING, NULL, "%s is there, but %s", pmus.data,
                    allowed ? plan.counters.items[0].event.absence : "may not be used; see below");
    else
        checkup_add(checkup, "pmu", CHECK_LACKING, "ghc-perf --cachegrind PROGRAM",
                    "none, so no hardware counters; a virtual machine needs "
                    "its host to pass them through (QEMU: -cpu host), or they can be simulated");
}

/* REFUSAL is the errno of counting user space, or 0. BY_POLICY says that a policy caused it. */
static void check_paranoid_level(struct checkup *checkup, int refusal, bool by_policy)
{
    static const char name[] = "perf_event_paranoid";
    int level;
    if (!perf_paranoid_level(&level)) {
        checkup_add(checkup, name, CHECK_UNKNOWN, NULL, "this kernel does not have the setting");
        return;
    }
    bool forbids_all = level > PARANOID_ALLOWS_USER_SPACE;
    if (by_policy && forbids_all && geteuid() != 0)
        checkup_add(checkup, name, CHECK_LACKING, ALLOW_USER_SPACE,
                    "%d, which will forbid counting even once the policy below allows it", level);
    else if (by_policy || (refusal && !perf_refusal_is_permission(refusal)))
        checkup_add(checkup, name, CHECK_OK, NULL, "%d, which is not what stands in the way",
                    level);
    else if (refusal)
        checkup_add(checkup, name, CHECK_LACKING, forbids_all ? ALLOW_USER_SPACE : NULL,
                    "%d: no event can be counted (%s)", level, strerror(refusal));
    else if (try_software(true) != 0)
        checkup_add(
            checkup, name, CHECK_LACKING, ALLOW_KERNEL,
            "%d: user space is counted (:u), which serves most needs, but the kernel is not",
            level);
    else
        checkup_add(checkup, name, CHECK_OK, NULL,
                    "%d: this user may count user space and the kernel", level);
}

static void check_policy(struct checkup *checkup, bool forbids)
{
    static const char name[] = "container policy";
    bool filtered = seccomp_is_active();
    if (forbids)
        checkup_add(checkup, name, CHECK_LACKING, CONTAINER_CURE, "%s forbids perf_event_open",
                    filtered ? "a seccomp filter" : "a security policy");
    else if (filtered)
        checkup_add(checkup, name, CHECK_OK, NULL,
                    "a seccomp filter is active, and lets perf_event_open through");
    else
        checkup_add(checkup, name, CHECK_OK, NULL, "no seccomp filter");
}

static void check_ptrace(struct checkup *checkup)
{
    struct ptrace_refusal refusal = ptrace_try();
    if (refusal.cause)
        checkup_add(checkup, "ptrace", CHECK_LACKING, refusal.cure, "%s", refusal.cause);
    else
        checkup_add(checkup, "ptrace", CHECK_OK, NULL, "allowed on programs that ghc-perf starts");
}

static void check_valgrind(struct checkup *checkup)
{
    AUTO_STRBUF(version);
    if (failed(
            subprocess_capture((char *[]){"valgrind", "--version", NULL}, span_of(""), &version)))
        checkup_add(checkup, "valgrind", CHECK_LACKING, "sudo apt-get install valgrind",
                    "not installed, so --cachegrind gives nothing");
    else
        checkup_add(checkup, "valgrind", CHECK_OK, NULL, "%.*s, for --cachegrind",
                    SPAN_ARG(span_trim(strbuf_span(&version))));
}

void checkup_access(struct checkup *checkup)
{
    int refusal = try_software(false);
    bool by_policy = refusal && perf_refusal_is_policy(refusal, true);
    check_pmu(checkup, !refusal);
    check_paranoid_level(checkup, refusal, by_policy);
    check_policy(checkup, by_policy);
    check_ptrace(checkup);
    check_valgrind(checkup);
}
