/* Tells when a compiler's libraries have been rebuilt, which need not change the compiler. */
#include "ghc-perf/base/interner.h"
#include "ghc-perf/base/system/file.h"
#include "ghc-perf/base/system/folder.h"
#include "ghc-perf/base/words.h"
#include "ghc-perf/ghc/build/identity.h"

#define DATABASE_FLAG "-package-db"

static void list_databases(const struct recipe *recipe, const struct strvec *ghc,
                           struct strvec *databases)
{
    AUTO_STRBUF(global);
    if (!failed(recipe->run(recipe->data,
                            (char *[]){ghc->items[0], "--print-global-package-db", NULL}, &global)))
        strvec_adopt(databases, span_dup(span_trim(strbuf_span(&global))));
    struct span rest = span_of(or_empty(process_env_get(recipe->env, "GHC_PACKAGE_PATH")));
    for (struct span path; span_split(&rest, ":", &path);)
        strvec_adopt(databases, span_dup(path));
    for (size_t i = 1; i < ghc->count; i++) {
        struct span word = span_of(ghc->items[i]);
        if (equal(ghc->items[i - 1], DATABASE_FLAG) || span_eat(&word, DATABASE_FLAG "="))
            strvec_adopt(databases, span_dup(word));
    }
}

/* Adds each path that a package's description has. ${pkgroot} is the folder above the DATABASE. */
static void list_paths(const char *database, struct span description, struct interner *paths)
{
    for (struct span line; span_line(&description, &line);) {
        AUTO_FREE char *text = span_dup(line);
        AUTO_STRVEC(words);
        char special;
        failed(words_split(text, &words, &special));
        for (size_t i = 0; i < words.count; i++) {
            struct span word = span_of(words.items[i]);
            AUTO_FREE char *path = span_eat(&word, "${pkgroot}")
                                       ? xasprintf("%s/..%s", database, word.data)
                                       : span_dup(word);
            if (*path == '/')
                interner_add(paths, span_of(path));
        }
    }
}

static void add_libraries_in(struct compiler_identity *identity, const char *folder)
{
    AUTO_STRVEC(names);
    folder_list(folder, &names);
    for (size_t i = 0; i < names.count; i++) {
        if (!starts_with(names.items[i], "libHS") && !starts_with(names.items[i], "libC"))
            continue;
        AUTO_FREE char *path = path_in(folder, names.items[i]);
        compiler_identity_add_library(identity, path);
    }
}

void compiler_identity_add_packages(struct compiler_identity *identity, const struct recipe *recipe,
                                    const struct strvec *ghc)
{
    AUTO_STRVEC(databases);
    AUTO(interner_deinit) struct interner paths = {0};
    list_databases(recipe, ghc, &databases);
    for (size_t i = 0; i < databases.count; i++) {
        AUTO_STRVEC(names);
        folder_list(databases.items[i], &names);
        for (size_t j = 0; j < names.count; j++) {
            AUTO_STRBUF(description);
            if (span_ends(span_of(names.items[j]), ".conf") &&
                !failed(file_read_in(databases.items[i], names.items[j], &description)))
                list_paths(databases.items[i], strbuf_span(&description), &paths);
        }
    }
    for (uint32_t i = 0; i < paths.entries.count; i++)
        add_libraries_in(identity, interner_text(&paths, i));
}
