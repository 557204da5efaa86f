/* A line of the file is: START-END PERMISSIONS OFFSET DEVICE INODE PATH */
#include "ghc-perf/linux/proc_maps.h"

#include "ghc-perf/base/memory.h"
#include "ghc-perf/base/system/file.h"

static bool has_permission(struct span line, const char *permission)
{
    struct span addresses;
    struct span permissions;
    return span_split(&line, " ", &addresses) && span_split(&line, " ", &permissions) &&
           span_find(permissions, permission);
}

void proc_maps_read(pid_t tid, const char *permission, struct strbuf *lines)
{
    AUTO_FREE char *path = xasprintf("/proc/%d/maps", tid);
    AUTO_STRBUF(text);
    failed(file_read(path, &text));
    struct span rest = strbuf_span(&text);
    struct span line;
    while (span_split(&rest, "\n", &line))
        if (has_permission(line, permission))
            strbuf_printf(lines, "%.*s\n", SPAN_ARG(line));
}

static char *skip_field(char *at)
{
    at += strspn(at, " ");
    return at + strcspn(at, " ");
}

bool proc_maps_parse(const char *line, struct proc_mapping *mapping)
{
    char *at;
    mapping->start = strtoull(line, &at, 16);
    if (*at != '-')
        return false;
    mapping->end = strtoull(at + 1, &at, 16);
    mapping->offset = strtoull(skip_field(at), &at, 16);
    at = skip_field(at);
    if (!*at)
        return false;
    mapping->inode = strtoull(at, &at, 10);
    mapping->path = at + strspn(at, " ");
    return true;
}
