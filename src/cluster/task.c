#include "cluster/task.h"

#include "ghc-perf/base/system/atomic_file.h"
#include "ghc-perf/base/system/file.h"
#include "ghc-perf/base/system/folder.h"
#include "ghc-perf/base/words.h"
#include "ghc-perf/results/encodings/encoding.h"

#define ITEMS "items"

/* A mark is an empty file of this name. */
static const char *const mark_names[] = {
    [MARK_CLEAN] = "done", [MARK_FAILURES] = "done-with-failures"};

struct error *task_create(const char *folder, const struct strvec *items)
{
    AUTO_FREE char *path = path_in(folder, ITEMS);
    AUTO_FREE char *text = words_quote(items->items);
    TRY(folder_create(folder));
    return atomic_file_write(path, span_of(text));
}

struct error *task_read_items(const char *folder, struct strvec *items)
{
    AUTO_FREE char *path = path_in(folder, ITEMS);
    AUTO_STRBUF(text);
    char special;
    TRY(file_read(path, &text));
    return words_split(strbuf_text(&text), items, &special);
}

static char *results_path(const char *folder, size_t index)
{
    return xasprintf("%s/%zu.tsv", folder, index);
}

struct error *task_save_results(const char *folder, size_t index, const struct results *results)
{
    AUTO_FREE char *path = results_path(folder, index);
    return tsv_save(path, results);
}

struct error *task_load_results(const char *folder, size_t index, struct results *results)
{
    AUTO_FREE char *path = results_path(folder, index);
    return tsv_load(path, results);
}

struct error *task_write_mark(const char *folder, enum task_mark mark)
{
    AUTO_FREE char *path = path_in(folder, mark_names[mark]);
    return atomic_file_write(path, span_of(""));
}

enum task_mark task_read_mark(const char *folder)
{
    /* NFS remembers for a while that a file was missing, but opening its folder makes it look. */
    AUTO_STRVEC(names);
    folder_list(folder, &names);
    if (strvec_contains(&names, mark_names[MARK_CLEAN]))
        return MARK_CLEAN;
    return strvec_contains(&names, mark_names[MARK_FAILURES]) ? MARK_FAILURES : MARK_NONE;
}
