#include "ghc-perf/linux/task_stat.h"

#include <unistd.h>

#include "ghc-perf/base/number.h"

/* The fields are numbered as in proc(5). */
enum { STATE = 3, USER = 14, SYSTEM, CHILDREN_USER, CHILDREN_SYSTEM, THREADS = 20 };

struct task_stat task_stat_read(int fd)
{
    char text[512] = "";
    if (pread(fd, text, sizeof text - 1, 0) <= 0)
        return (struct task_stat){0};
    /* The second field is the task's name in brackets, and may itself hold brackets and spaces. */
    const char *name_end = strrchr(text, ')');
    if (!name_end || !name_end[1])
        return (struct task_stat){0};
    struct span rest = span_of(name_end + 2);
    struct span field;
    uint64_t values[THREADS + 1] = {0};
    for (size_t i = STATE; i <= THREADS && span_split(&rest, " ", &field); i++)
        natural_parse(field, &values[i]);
    double ticks = (double)sysconf(_SC_CLK_TCK);
    return (struct task_stat){
        .state = name_end[2],
        .user = (double)values[USER] / ticks,
        .system = (double)values[SYSTEM] / ticks,
        .children_user = (double)values[CHILDREN_USER] / ticks,
        .children_system = (double)values[CHILDREN_SYSTEM] / ticks,
        .threads = values[THREADS],
    };
}
