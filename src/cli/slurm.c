#include "cli/slurm.h"

#include "cli/console.h"

struct cluster_request slurm_request(const char *options, bool quiet)
{
    struct cluster_request request = {.options = options,
                                      .warner = &console_warner,
                                      .narrator = quiet ? NULL : &console_narrator,
                                      .show_log = console_pass_on};
    if (options)
        cluster_request_find_task(&request);
    return request;
}
