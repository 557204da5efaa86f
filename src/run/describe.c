#include "ghc-perf/run/describe.h"

#include <sys/utsname.h>

#include "ghc-perf/base/system/clock.h"
#include "ghc-perf/base/system/file.h"
#include "ghc-perf/linux/elf_file.h"
#include "ghc-perf/results/context.h"
#include "ghc-perf/results/metric.h"

/* An Arm CPU has no model name, only numbers. Returns NULL if neither is given. */
static char *cpu_model(void)
{
    char *name = file_read_field("/proc/cpuinfo", "model name");
    if (name)
        return name;
    AUTO_FREE char *maker = file_read_field("/proc/cpuinfo", "CPU implementer");
    AUTO_FREE char *part = file_read_field("/proc/cpuinfo", "CPU part");
    return maker && part ? xasprintf("Arm implementer %s, part %s", maker, part) : NULL;
}

static void describe_machine(struct job *job)
{
    AUTO_FREE char *cpu = cpu_model();
    struct utsname system;
    job_add_context(job, KEY_CPU, cpu);
    if (uname(&system) == 0) {
        job_add_context(job, KEY_HOST, system.nodename);
        job_note(job, KEY_KERNEL, "%s %s %s", system.sysname, system.release, system.machine);
    }
}

static void describe_plan(struct job *job)
{
    const struct plan *plan = job->plan;
    job_add_context(job, KEY_SHELL, plan->shell);
    job_add_context(job, KEY_PREPARE, plan->prepare);
    if (plan->stdout_target && !equal(plan->stdout_target, "inherit"))
        job_add_context(job, KEY_STDOUT, plan->stdout_target);
    job_add_context(job, KEY_CPU_LIST, plan->cpus);
    for (size_t i = 0; i < plan->params.count; i++) {
        const char *value = strchr(plan->params.items[i], '=') + 1;
        AUTO_FREE char *key = span_dup(span_between(plan->params.items[i], value - 1));
        results_add_named_context(job->results, job->name, key, value);
    }
}

void job_describe(struct job *job, const char *command)
{
    AUTO_FREE char *now = clock_timestamp();
    job_add_context(job, KEY_TOOL_VERSION, PACKAGE_VERSION);
    job_add_context(job, KEY_COMMAND, command);
    job_add_context(job, KEY_TIME, now);
    describe_machine(job);
    describe_plan(job);
    job_add_context(job, KEY_PROGRAM_KIND, job->target.binary.compiler ? KIND_COMPILER : NULL);
    job_add_context(job, KEY_COMPILED_WITH, job->built_with);
    job_add_context(job, KEY_EXECUTABLE_ID, job->target.identity);
    if (!job->target.executable || job->plan->harness)
        return;
    uint64_t size = job->target.size;
    if (job->plan->sizes_text && elf_text_size(job->target.executable, &size))
        job_add_context(job, KEY_SIZE_OF, SIZE_OF_TEXT);
    job_record(job, METRIC_EXECUTABLE_SIZE, NULL, number_natural(size));
}

void job_describe_runtime(struct job *job)
{
    const struct ghc_binary *binary = &job->target.binary;
    job_add_context(job, KEY_GHC_VERSION, binary->version);
    job_add_context(job, KEY_RTS_WAY, binary->way);
    job_add_context(job, KEY_LINK_MODE, binary->haskell ? link_mode_name(binary->mode) : NULL);
}
