#include "ghc-perf/linux/task_stat.h"

#include <unistd.h>

#include "ghc-perf/base/number.h"

/* Fields, numbered as in proc(5). */
enum { STATE = 3, USER = 14, SYSTEM, CHILDREN_USER, CHILDREN_SYSTEM, THREADS = 20 };

struct task_stat task_stat_read(int fd)
{
    char text[512] = "";
    const char *name_end = pread(fd, text, sizeof text - 1, 0) > 0 ? strrchr(text, ')') : NULL;
    if (!name_end || !name_end[1])
        return (struct task_stat){0};
    struct span rest = span_of(name_end + 2);
    struct span field;
    uint64_t values[THREADS + 1] = {0};
    for (size_t i = STATE; i <= THREADS && span_split(&rest, " ", &field); i++)
        natural_parse(field, &values[i]);
    double ticks = (double)sysconf(_SC_CLK_TCK);
    return (struct task_stat){name_end[2],
                              (double)values[USER] / ticks,
                              (double)values[SYSTEM] / ticks,
                              (double)values[CHILDREN_USER] / ticks,
                              (double)values[CHILDREN_SYSTEM] / ticks,
                              values[THREADS]};
}
