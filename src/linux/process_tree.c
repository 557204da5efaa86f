#include "ghc-perf/linux/process_tree.h"

#include <fcntl.h>

#include "ghc-perf/base/number.h"
#include "ghc-perf/base/system/file.h"
#include "ghc-perf/base/system/folder.h"
#include "ghc-perf/linux/task_stat.h"

void pid_list_deinit(pid_list *list)
{
    free(list->items);
}

bool process_tree_is_visible(void)
{
    return path_exists("/proc/thread-self/children");
}

static void add_children(pid_list *processes, const char *thread)
{
    AUTO_FREE char *path = path_in(thread, "children");
    AUTO_FREE char *children = file_read_value(path);
    struct span rest = span_of(or_empty(children));
    struct span word;
    uint64_t child;
    while (span_split(&rest, " ", &word) && natural_parse(word, &child))
        ARRAY_PUSH(*processes, (pid_t)child);
}

void process_list_children(pid_t process, pid_list *children)
{
    AUTO_FREE char *main_thread = xasprintf("/proc/%d/task/%d", process, process);
    add_children(children, main_thread);
}

static bool is_runnable(const char *thread)
{
    AUTO_FREE char *path = path_in(thread, "stat");
    AUTO_CLOSE int stat = -1;
    return !failed(file_open(path, O_RDONLY, &stat)) && task_stat_read(stat).state == 'R';
}

/* Adds the children of the process to PROCESSES, unless it finds a runnable thread first. */
static bool has_runnable_thread(pid_t process, pid_list *processes)
{
    AUTO_FREE char *path = xasprintf("/proc/%d/task", process);
    AUTO_STRVEC(threads);
    folder_list(path, &threads);
    for (size_t i = 0; i < threads.count; i++) {
        AUTO_FREE char *thread = path_in(path, threads.items[i]);
        if (is_runnable(thread))
            return true;
        add_children(processes, thread);
    }
    return false;
}

bool descendant_is_runnable(pid_t ancestor)
{
    AUTO(pid_list_deinit) pid_list processes = {0};
    process_list_children(ancestor, &processes);
    for (size_t i = 0; i < processes.count; i++)
        if (has_runnable_thread(processes.items[i], &processes))
            return true;
    return false;
}
