#include "ghc-perf/base/strvec.h"

#include "ghc-perf/base/memory.h"
#include "ghc-perf/base/strbuf.h"

void strvec_deinit(struct strvec *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i]);
    free(list->items);
    *list = (struct strvec){0};
}

void strvec_adopt(struct strvec *list, char *text)
{
    list->items = array_reserve(list->items, &list->capacity, list->count + 2, sizeof(char *));
    list->items[list->count++] = text;
    list->items[list->count] = NULL;
}

void strvec_add(struct strvec *list, const char *text)
{
    strvec_adopt(list, xstrdup(text));
}

void strvec_extend(struct strvec *list, char *const *texts)
{
    for (; texts && *texts; texts++)
        strvec_add(list, *texts);
}

void strvec_insert(struct strvec *list, size_t place, char *const *texts)
{
    for (; texts && *texts; texts++, place++) {
        strvec_add(list, *texts);
        char *added = list->items[list->count - 1];
        memmove(list->items + place + 1, list->items + place,
                (list->count - 1 - place) * sizeof *list->items);
        list->items[place] = added;
    }
}

bool strvec_contains(const struct strvec *list, const char *text)
{
    return list->count && one_of(text, (const char *const *)list->items);
}

char *strvec_join(const struct strvec *list, const char *separator)
{
    struct strbuf joined = {0};
    for (size_t i = 0; i < list->count; i++)
        strbuf_printf(&joined, "%s%s", i ? separator : "", list->items[i]);
    return strbuf_take(&joined);
}

static int by_text(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

void strvec_sort(struct strvec *list)
{
    if (list->count)
        qsort(list->items, list->count, sizeof(char *), by_text);
}
