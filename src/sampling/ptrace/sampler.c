/* The sampler that uses ptrace: our end of the tracer. */
#include <errno.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ghc-perf/base/system/file.h"
#include "ghc-perf/results/encodings/encoding.h"
#include "ghc-perf/results/label.h"
#include "sampling/ptrace/tracee.h"
#include "sampling/ptrace/tracer.h"

enum { DEFAULT_FREQUENCY = 250, HIGHEST_FREQUENCY = 5000 };

struct trace_sampler {
    struct sampler base;
    struct sampling_plan plan;
    pid_t tracer;
    int socket;
};

static struct error *refusal(pid_t pid, int code)
{
    AUTO_FREE char *tracer = thread_status_field(pid, "TracerPid");
    AUTO_FREE char *scope = file_read_value("/proc/sys/kernel/yama/ptrace_scope");
    if (code == ESRCH)
        return error_new("it has ended");
    if (tracer && !equal(tracer, "0"))
        return error_new("process %s traces it already, and there can be only one tracer", tracer);
    if (code == EPERM && scope && equal(scope, "1"))
        return error_new(
            "ptrace is refused: kernel.yama.ptrace_scope is 1, which allows it only on "
            "one's own children; let ghc-perf start the program, or run it as root");
    errno = code;
    return error_hint(error_errno("ptrace is refused"),
                      "run ghc-perf as the process's user, or as root");
}

static struct error *start(struct trace_sampler *sampler, pid_t pid, bool spawner)
{
    int pair[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair) != 0)
        return error_errno("cannot create a socket");
    sampler->socket = pair[0];
    sampler->tracer = fork();
    if (sampler->tracer == 0)
        tracer_main(pair[1], &sampler->plan, pid, spawner);
    fd_close(&pair[1]);
    if (sampler->tracer < 0)
        return error_errno("cannot start a process");
    int code = 0;
    if (recv(sampler->socket, &code, sizeof code, MSG_WAITALL) != sizeof code)
        return error_new("the process that takes samples did not start");
    return code ? refusal(pid, code) : NULL;
}

static struct error *follow(struct sampler *base, pid_t spawner)
{
    return start((struct trace_sampler *)base, spawner, true);
}

static struct error *attach(struct sampler *base, pid_t pid)
{
    return start((struct trace_sampler *)base, pid, false);
}

/* If the tracer has died, save finds that out. */
static void tell(struct sampler *base, struct tracer_request request)
{
    send(((struct trace_sampler *)base)->socket, &request, sizeof request, MSG_NOSIGNAL);
}

static void begin(struct sampler *base)
{
    tell(base, (struct tracer_request){TRACER_BEGIN});
}

static void end(struct sampler *base, struct cpu_account account)
{
    tell(base, (struct tracer_request){TRACER_END, account.all});
}

/* Whether the tracer ended well. */
static bool stop(struct trace_sampler *sampler)
{
    int status = -1;
    fd_close(&sampler->socket);
    if (sampler->tracer > 0)
        waitpid(sampler->tracer, &status, 0);
    sampler->tracer = 0;
    return status == 0;
}

static struct error *save(struct sampler *base, const char *benchmark, struct results *results)
{
    struct trace_sampler *sampler = (struct trace_sampler *)base;
    AUTO_STRBUF(reply);
    AUTO_RESULTS(rows);
    tell(base, (struct tracer_request){TRACER_SAVE});
    bool received = fd_read_all(sampler->socket, &reply);
    if (!stop(sampler) || !received ||
        failed(tsv_read(&(struct source){"", strbuf_span(&reply), .untouched = true}, &rows)))
        return error_new("there is no profile, as the process that took the samples died");
    for (size_t i = 0; i < rows.samples.count; i++) {
        const struct label_info *label = sample_label(&rows, &rows.samples.items[i]);
        AUTO_FREE char *warning = label->role == ROLE_CONTEXT
                                      ? label_decoded(span_of(label_last_part(label->text)))
                                      : NULL;
        if (warning)
            warner_say(base->warner, "%s", warning);
        else
            results_add(results, results_label_of(results, benchmark, label->metric, NULL),
                        sample_number(&rows.samples.items[i]));
    }
    return NULL;
}

static void destroy(struct sampler *base)
{
    stop((struct trace_sampler *)base);
}

struct error *trace_sampler_create(const struct sampling_plan *plan, const struct warner *warner,
                                   struct sampler **created)
{
    static const struct sampler_ops ops = {follow, attach, begin, end, save, destroy};
    if (plan->frequency > HIGHEST_FREQUENCY)
        return error_new("-F: by ptrace the most is %d, as each sample stops the program",
                         HIGHEST_FREQUENCY);
    struct trace_sampler *sampler = xcalloc(1, sizeof *sampler);
    *sampler = (struct trace_sampler){{&ops, warner, .watch.fd = -1}, *plan, .socket = -1};
    sampler->plan.frequency = plan->frequency ? plan->frequency : DEFAULT_FREQUENCY;
    sampler->base.method = xasprintf("%u Hz on CPU time, by ptrace%s", sampler->plan.frequency,
                                     plan->haskell_stacks ? ", with Haskell stacks" : "");
    *created = &sampler->base;
    return NULL;
}
