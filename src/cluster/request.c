/* Tells the node's end of a command from the one that submits. */
#include "cluster/task.h"
#include "ghc-perf/cluster/cluster.h"

void cluster_request_find_task(struct cluster_request *request)
{
    request->task = xstrdup_or_null(getenv(TASK_VARIABLE));
    /* What we measure may be another ghc-perf. */
    unsetenv(TASK_VARIABLE);
}

void cluster_request_deinit(struct cluster_request *request)
{
    free(TAKE(request->task));
    strbuf_deinit(&request->suite.folder);
    strbuf_deinit(&request->suite.text);
}
