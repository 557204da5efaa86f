/* Builds a source file, and the modules beside it that it imports, with ghc --make. */
#include <stdio.h>

#include "ghc-perf/base/memory.h"
#include "ghc-perf/base/system/atomic_file.h"
#include "ghc-perf/base/system/file.h"
#include "ghc-perf/base/words.h"
#include "ghc-perf/ghc/binary/release.h"
#include "ghc-perf/ghc/build/identity.h"
#include "ghc/build/cache.h"
#include "ghc/build/foreign.h"
#include "ghc/build/tools.h"

/* Earlier releases go by the dates of the sources, and so miss a file that was put back. */
enum { FIRST_TO_HASH_SOURCES = 904 };

/* Adds the flags that decide the code. The user's come after ours, and so win. */
static void add_code_flags(struct strvec *words, const struct recipe *recipe,
                           const struct strvec *ghc, const char *version)
{
    strvec_extend(words, (char *[]){"-O", "-rtsopts", NULL});
    if (recipe->for_profile)
        strvec_extend(words, ghc_naming_flags(version));
    strvec_extend(words, ghc->items + 1);
    if (recipe->trial)
        strvec_extend(words, recipe->trial->flags);
}

/* Modules are looked for where FLAGS say, then beside the source, then in the working folder. */
static void add_with_search_path(struct strvec *words, const struct strvec *flags,
                                 const char *source)
{
    AUTO_FREE char *beside = path_folder(source);
    strvec_add(words, "-i");
    strvec_extend(words, flags->items);
    strvec_adopt(words, xasprintf("-i%s", beside));
    strvec_add(words, "-i.");
}

/* Runs ghc on the source. COMMON starts the command, and MODE says what it is to do. */
static struct error *run_ghc(const struct recipe *recipe, const struct strvec *common,
                             char *const *mode)
{
    AUTO_STRVEC(words);
    strvec_extend(&words, common->items);
    strvec_extend(&words, mode);
    strvec_adopt(&words, xasprintf("%s%s", recipe->source[0] == '-' ? "./" : "", recipe->source));
    return recipe->run(recipe->data, words.items, NULL);
}

/* Adds a text that changes whenever the contents of any of the program's modules do. */
static struct error *fingerprint_sources(const struct recipe *recipe, const struct strvec *common,
                                         const char *folder, struct strbuf *fingerprint)
{
    AUTO_FREE char *makefile = xasprintf("%s/sources.mk", folder);
    TRY(run_ghc(recipe, common,
                (char *[]){"-M", "-dep-suffix", "", "-dep-makefile", makefile, NULL}));
    AUTO_STRBUF(rules);
    TRY(file_read(makefile, &rules));
    struct span rest = strbuf_span(&rules);
    struct span rule, object;
    while (span_line(&rest, &rule)) {
        if (!span_split(&rule, " : ", &object) || !rule.data || span_ends(rule, ".hi") ||
            span_ends(rule, ".hi-boot"))
            continue;
        /* A space in a path is escaped as a shell would have it. */
        AUTO_FREE char *escaped = span_dup(rule);
        AUTO_STRVEC(words);
        char special;
        bool is_one_word = !failed(words_split(escaped, &words, &special)) && words.count == 1;
        AUTO_FREE char *path = path_in(recipe->env->folder, is_one_word ? words.items[0] : escaped);
        file_fingerprint(fingerprint, path);
    }
    return NULL;
}

/*
 * FINGERPRINT stands for the inputs whose changes GHC would overlook. Everything is rebuilt if it
 * is not as it was at the last build.
 */
static struct error *make(const struct recipe *recipe, const struct strvec *common,
                          const char *folder, struct span fingerprint, struct strvec *mode)
{
    AUTO_FREE char *record = xasprintf("%s/sources.hashes", folder);
    AUTO_STRBUF(before);
    if (failed(file_read(record, &before)) || !span_equal(strbuf_span(&before), fingerprint))
        strvec_add(mode, "-fforce-recomp");
    remove(record);
    TRY(run_ghc(recipe, common, mode->items));
    return atomic_file_write(record, fingerprint);
}

/* One file may be a link, or be built from another folder, and then has other modules around it. */
static struct error *open_folder(struct build_folder *folder, const struct recipe *recipe,
                                 const char *program, const char *description)
{
    if (recipe->trial)
        return build_folder_init_at(folder, recipe->trial->folder);
    AUTO_FREE char *reachable = path_in(recipe->env->folder, recipe->source);
    AUTO_FREE char *parent = path_folder(reachable);
    AUTO_FREE char *beside = path_absolute(parent);
    AUTO_FREE char *here = path_absolute(recipe->env->folder ? recipe->env->folder : ".");
    AUTO_FREE char *source = xasprintf("%s/%s", beside, path_base(reachable));
    AUTO_FREE char *settings = xasprintf("%s\n%s", here, description);
    AUTO(compiler_identity_deinit) struct compiler_identity compiler;
    compiler_identity_init(&compiler, recipe, program);
    struct build_key key = {source, settings, strbuf_text(&compiler.text)};
    return build_folder_open(folder, key, recipe->warner);
}

struct error *build_with_ghc(const struct recipe *recipe, const struct strvec *ghc,
                             struct built_program *built)
{
    if (memchr(recipe->source, ':', (size_t)(path_base(recipe->source) - recipe->source)))
        return error_new(
            "ghc cannot search a folder whose path has a colon; run ghc-perf within it");
    AUTO_FREE char *version = NULL;
    TRY(compiler_version(recipe, ghc->items[0], &version));
    AUTO_STRVEC(flags);
    add_code_flags(&flags, recipe, ghc, version);
    AUTO_FREE char *quoted_flags = words_quote(flags.items);
    AUTO_FREE char *description = xasprintf("%s %s", ghc->items[0], quoted_flags);

    AUTO(build_folder_close) struct build_folder folder = {0};
    TRY(open_folder(&folder, recipe, ghc->items[0], description));
    const char *name = path_base(recipe->source);
    int stem_length = (int)(strrchr(name, '.') - name);
    AUTO_FREE char *program = xasprintf("%s/%.*s", folder.work, stem_length, name);

    AUTO_STRVEC(inputs);
    bool links_foreign_code = take_foreign_inputs(&flags, &inputs);
    AUTO_STRVEC(common);
    strvec_add(&common, ghc->items[0]);
    add_with_search_path(&common, &flags, recipe->source);
    strvec_extend(&common, (char *[]){"-w", recipe->verbose ? "-v1" : "-v0", "-outputdir", NULL});
    strvec_adopt(&common, xasprintf("%s/objects.d", folder.work));

    AUTO_STRVEC(mode);
    strvec_extend(&mode, (char *[]){"--make", "-o", program, NULL});
    size_t first_object = mode.count;
    TRY(compile_foreign_inputs(recipe, &common, &inputs, folder.work, &mode));
    /* Template Haskell may run foreign code, so the modules depend on that too. */
    AUTO_STRBUF(fingerprint);
    for (size_t i = first_object; i < mode.count; i++) {
        AUTO_FREE char *object = path_in(recipe->env->folder, mode.items[i]);
        file_fingerprint(&fingerprint, object);
    }
    if (!recipe->trial && ghc_release_of(version) < FIRST_TO_HASH_SOURCES)
        TRY(fingerprint_sources(recipe, &common, folder.work, &fingerprint));
    /* GHC does not know when a C library has changed, so such a program is always linked anew. */
    if (links_foreign_code)
        remove(program);
    TRY(make(recipe, &common, folder.work, strbuf_span(&fingerprint), &mode));
    TRY(build_folder_keep(&folder, program, &built->path));
    built->description = TAKE(description);
    return NULL;
}
