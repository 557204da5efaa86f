/* The time goes to the kernel, in system calls and page faults. */
#include "analysis/explain/finder.h"

static double find(struct finding_draft *draft)
{
    draft_add_activity(draft, "The kernel, on the program's behalf, takes", ACTIVITY_KERNEL);
    draft->next = "Count the system calls with strace -c (unbuffered output makes one for each "
                  "character), and see faults with 'ghc-perf profile --on page-faults'.";
    return take_all(&draft->unexplained.kernel);
}

const struct finder kernel_finder = {.id = "kernel", .find = find};
