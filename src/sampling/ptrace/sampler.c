/* The sampler that uses ptrace. It starts the tracer (tracer.h), and passes requests on to it. */
#include <errno.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ghc-perf/base/system/file.h"
#include "ghc-perf/linux/tracee.h"
#include "sampling/ptrace/tracer.h"
#include "sampling/samplers.h"

enum { DEFAULT_FREQUENCY = 250, DEFAULT_ALLOCATION_STOPS = 500, HIGHEST_FREQUENCY = 5000 };

struct trace_sampler {
    struct sampler base;
    struct sampling_plan plan;
    pid_t tracer;
    int socket;
};

/* Explains the errno CODE with which the tracer failed to seize PID. */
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

/* Waits for the tracer's next answer. Returns false if the tracer has died. */
static bool await_answer(const struct trace_sampler *sampler, int *code)
{
    return recv(sampler->socket, code, sizeof *code, MSG_WAITALL) == sizeof *code;
}

static struct error *start(struct trace_sampler *sampler, pid_t pid, bool spawner)
{
    int pair[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair) != 0)
        return error_errno("cannot create a socket");
    sampler->socket = pair[0];
    sampler->tracer = fork();
    if (sampler->tracer == 0)
        tracer_main(pair[1], &sampler->plan, pid, spawner, sampler->base.injection);
    fd_close(&pair[1]);
    if (sampler->tracer < 0)
        return error_errno("cannot start a process");
    int code = 0;
    if (!await_answer(sampler, &code))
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

/* A failure is ignored here: if the tracer has died, save reports it. */
static void tell(struct sampler *base, struct tracer_request request)
{
    send(((struct trace_sampler *)base)->socket, &request, sizeof request, MSG_NOSIGNAL);
}

/*
 * The run waits until the tracer is ready. A tracer that lags could otherwise see this run start
 * before it hears that the last has ended, and would then remove this run's watchpoints.
 */
static void begin(struct sampler *base)
{
    int code;
    tell(base, (struct tracer_request){.kind = TRACER_BEGIN});
    await_answer((struct trace_sampler *)base, &code);
}

static void end(struct sampler *base, struct cpu_account account)
{
    tell(base, (struct tracer_request){.kind = TRACER_END, .cpu_seconds = account.all});
}

/* Closes the socket, which ends the tracer, and waits for it. Returns whether it ended well. */
static bool stop(struct trace_sampler *sampler)
{
    int status = -1;
    fd_close(&sampler->socket);
    if (sampler->tracer > 0)
        waitpid(sampler->tracer, &status, 0);
    sampler->tracer = 0;
    return status == 0;
}

/* Takes the first message off *REST. Returns false if no whole one is left. */
static bool take_message(struct span *rest, struct tracer_message *message, struct span *text)
{
    if (rest->length < sizeof *message)
        return false;
    memcpy(message, rest->data, sizeof *message);
    struct span after = span_skip(*rest, sizeof *message);
    if (after.length < message->text_length)
        return false;
    *text = span_head(after, message->text_length);
    *rest = span_skip(after, message->text_length);
    return true;
}

static struct error *save(struct sampler *base, const char *benchmark, struct results *results)
{
    struct trace_sampler *sampler = (struct trace_sampler *)base;
    AUTO_STRBUF(reply);
    tell(base, (struct tracer_request){.kind = TRACER_SAVE});
    bool received = fd_read_all(sampler->socket, &reply);
    if (!stop(sampler) || !received || !reply.length)
        return error_new("there is no profile, as the process that took the samples died");

    struct span rest = strbuf_span(&reply);
    struct tracer_message message;
    struct span bytes;
    struct error *error = NULL;
    while (take_message(&rest, &message, &bytes)) {
        AUTO_FREE char *text = span_dup(bytes);
        if (message.kind == TRACER_WARNING)
            warner_say(base->warner, "%s", text);
        else if (message.kind == TRACER_ERROR)
            error = error_first(error, error_new("%s", text));
        else if (message.kind == TRACER_WALKED)
            base->has_haskell_stacks = true;
        else
            results_add(results, results_label_of(results, benchmark, text, NULL), message.value);
    }
    return error;
}

static void destroy(struct sampler *base)
{
    stop((struct trace_sampler *)base);
}

static void describe(struct sampler *sampler, const struct sampling_plan *plan)
{
    if (plan->watcher) {
        sampler->method = xstrdup("major collections, for heap censuses");
    } else if (plan->on_allocation) {
        sampler->event = ALLOCATION_EVENT;
        sampler->method = xasprintf("%u stops a second on allocation, by ptrace", plan->frequency);
    } else {
        sampler->event = plan->on_wall ? WALL_EVENT : NULL;
        sampler->method = xasprintf("%u Hz on %s time, by ptrace", plan->frequency,
                                    plan->on_wall ? "elapsed" : "CPU");
    }
}

struct error *trace_sampler_create(const struct sampling_plan *plan, const struct warner *warner,
                                   struct sampler **created)
{
    static const struct sampler_ops ops = {
        .follow = follow,
        .attach = attach,
        .begin = begin,
        .end = end,
        .save = save,
        .destroy = destroy,
    };
    if (plan->frequency > HIGHEST_FREQUENCY)
        return error_new("-F: by ptrace the most is %d, as each sample stops the program",
                         HIGHEST_FREQUENCY);
    struct trace_sampler *sampler = xcalloc(1, sizeof *sampler);
    *sampler = (struct trace_sampler){
        .base = {.ops = &ops, .warner = warner, .traces = true, .watch.fd = -1},
        .plan = *plan,
        .socket = -1,
    };
    if (!plan->frequency)
        sampler->plan.frequency =
            plan->on_allocation ? DEFAULT_ALLOCATION_STOPS : DEFAULT_FREQUENCY;
    describe(&sampler->base, &sampler->plan);
    *created = &sampler->base;
    return NULL;
}
