#include "ghc-perf/base/system/workers.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ghc-perf/base/memory.h"
#include "ghc-perf/base/system/file.h"
#include "ghc-perf/base/system/signals.h"

/* Each worker holds the other end of a pipe, which closes when the worker ends. */
struct workers {
    pid_t *pids;
    struct pollfd *pipes; /* It has room for one more, which is for the requests to stop. */
    size_t running;
};

static struct error *start(struct workers *workers, worker_function *work, void *data, size_t index)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return error_errno("cannot create a pipe");
    AUTO_CLOSE int ours = ends[0];
    AUTO_CLOSE int theirs = ends[1];
    pid_t pid = fork();
    if (pid < 0)
        return error_errno("cannot start a process");
    if (pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGTERM);
        work(data, index);
        _exit(0);
    }
    fd_close(&theirs);
    workers->pids[workers->running] = pid;
    workers->pipes[workers->running] = (struct pollfd){.fd = fd_take(&ours), .events = POLLIN};
    workers->running++;
    return NULL;
}

/* Waits until a worker has ended, or a request to stop has come. */
static void await_one(struct workers *workers)
{
    for (size_t i = 0; i < workers->running && signals_received(); i++)
        kill(workers->pids[i], signals_received());
    int requests = signals_received() ? -1 : signals_fd();
    workers->pipes[workers->running] = (struct pollfd){.fd = requests, .events = POLLIN};
    poll(workers->pipes, workers->running + 1, -1);
    for (size_t i = workers->running; i-- > 0;) {
        if (!workers->pipes[i].revents)
            continue;
        waitpid(workers->pids[i], NULL, 0);
        fd_close(&workers->pipes[i].fd);
        workers->running--;
        workers->pids[i] = workers->pids[workers->running];
        workers->pipes[i] = workers->pipes[workers->running];
    }
}

struct error *workers_run(size_t count, unsigned most, worker_function *work, void *data)
{
    TRY(signals_catch());
    signals_keep_children();
    AUTO_FREE pid_t *pids = xcalloc(count, sizeof *pids);
    AUTO_FREE struct pollfd *pipes = xcalloc(count + 1, sizeof *pipes);
    struct workers workers = {.pids = pids, .pipes = pipes};
    struct error *error = NULL;
    for (size_t next = 0; next < count && !error && !signals_received();) {
        if (workers.running < most)
            error = start(&workers, work, data, next++);
        else
            await_one(&workers);
    }
    while (workers.running)
        await_one(&workers);
    return error;
}
