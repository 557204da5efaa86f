/* What this process is allowed and able to measure. Each answer comes from trying. */
#include <errno.h>
#include <unistd.h>

#include "ghc-perf/base/system/file.h"
#include "ghc-perf/base/system/subprocess.h"
#include "ghc-perf/counters/perf_open.h"
#include "ghc-perf/counters/plan.h"
#include "ghc-perf/doctor/checkup.h"
#include "ghc-perf/linux/ptrace_access.h"

/* 0 if a software event opens, else the errno. */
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

static void check_pmu(struct checkup *checkup, bool allowed)
{
    AUTO_STRVEC(names);
    AUTO_STRBUF(pmus);
    AUTO_STRBUF(present);
    AUTO_STRBUF(missing);
    AUTO(counter_plan_deinit) struct counter_plan plan = {0};
    if (failed(event_list_split(DEFAULT_EVENTS, &names)) ||
        failed(counter_plan_init(&plan, &names)))
        return;
    for (size_t i = 0; i < plan.counters.count; i++)
        strbuf_list(plan.counters.items[i].event.absence ? &missing : &present, ", ",
                    plan.counters.items[i].name);
    for (size_t i = 0; i < pmus_get()->cores; i++)
        strbuf_list(&pmus, " and ", pmus_get()->items[i].name);
    if (present.length && !counter_plan_group_runs(&plan, 1))
        checkup_add(checkup, "pmu", CHECK_LACKING, "pgrep -a perf",
                    "its events open but never run: something else holds all its counters");
    else if (present.length)
        checkup_add(checkup, "pmu", CHECK_OK, NULL, "%s counts %s%s%s",
                    pmus.length ? pmus.data : "it", present.data,
                    missing.length ? "; it lacks " : "", strbuf_text(&missing));
    else if (pmus.length)
        checkup_add(checkup, "pmu", CHECK_LACKING, NULL, "%s is there, but %s", pmus.data,
                    allowed ? plan.counters.items[0].event.absence : "may not be used; see below");
    else
        checkup_add(checkup, "pmu", CHECK_LACKING, "ghc-perf --cachegrind PROGRAM",
                    "none, so no hardware counters; a virtual machine needs "
                    "its host to pass them through (QEMU: -cpu host), or they can be simulated");
}

static void check_permission(struct checkup *checkup, int user_refusal)
{
    int level;
    bool known = perf_paranoid_level(&level);
    bool by_policy = user_refusal && perf_refusal_is_policy(user_refusal, true);
    if (!known)
        checkup_add(checkup, "perf_event_paranoid", CHECK_UNKNOWN, NULL,
                    "this kernel does not have the setting");
    else if (by_policy && level > 2 && geteuid() != 0)
        checkup_add(checkup, "perf_event_paranoid", CHECK_LACKING,
                    "sudo sysctl kernel.perf_event_paranoid=2",
                    "%d, which will forbid counting even once the policy below allows it", level);
    else if (by_policy || (user_refusal && user_refusal != EACCES && user_refusal != EPERM))
        checkup_add(checkup, "perf_event_paranoid", CHECK_OK, NULL,
                    "%d, which is not what stands in the way", level);
    else if (user_refusal)
        checkup_add(checkup, "perf_event_paranoid", CHECK_LACKING,
                    level > 2 ? "sudo sysctl kernel.perf_event_paranoid=2" : NULL,
                    "%d: no event can be counted (%s)", level, strerror(user_refusal));
    else if (try_software(true))
        checkup_add(
            checkup, "perf_event_paranoid", CHECK_LACKING,
            "sudo sysctl kernel.perf_event_paranoid=1",
            "%d: user space is counted (:u), which serves most needs, but the kernel is not",
            level);
    else
        checkup_add(checkup, "perf_event_paranoid", CHECK_OK, NULL,
                    "%d: this user may count user space and the kernel", level);
    if (by_policy)
        checkup_add(checkup, "container policy", CHECK_LACKING, CONTAINER_CURE,
                    "%s forbids perf_event_open",
                    seccomp_is_active() ? "a seccomp filter" : "a security policy");
    else
        checkup_add(checkup, "container policy", CHECK_OK, NULL, "%s",
                    seccomp_is_active()
                        ? "a seccomp filter is active, and lets perf_event_open through"
                        : "no seccomp filter");
}

static void check_ptrace(struct checkup *checkup)
{
    struct ptrace_refusal refusal = ptrace_try();
    checkup_add(checkup, "ptrace", refusal.cause ? CHECK_LACKING : CHECK_OK, refusal.cure, "%s",
                refusal.cause ? refusal.cause : "allowed on programs that ghc-perf starts");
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
    check_pmu(checkup, !refusal);
    check_permission(checkup, refusal);
    check_ptrace(checkup);
    check_valgrind(checkup);
}
