#include "ghc/build/foreign.h"

#include "ghc-perf/base/memory.h"

static const char *const source_endings[] = {".c", ".cc", ".cpp", ".cxx", ".cmm", ".s", ".S", NULL};
static const char *const object_endings[] = {".o", ".a", ".so", NULL};

static bool is_file_with(const char *word, const char *const *endings)
{
    return word[0] != '-' && one_of(or_empty(strrchr(word, '.')), endings);
}

/* A flag such as -optl or -pgmc, when it stands alone, takes the next word as its value. */
static bool takes_next_word(const char *flag)
{
    return (starts_with(flag, "-opt") || starts_with(flag, "-pgm")) &&
           strlen(flag) == strlen("-optl");
}

bool take_foreign_inputs(struct strvec *flags, struct strvec *inputs)
{
    AUTO_STRVEC(all);
    all = *flags;
    *flags = (struct strvec){0};
    bool names_library = false;
    for (size_t i = 0; i < all.count; i++) {
        const char *word = all.items[i];
        bool is_value = i > 0 && takes_next_word(all.items[i - 1]);
        bool is_file = is_file_with(word, source_endings) || is_file_with(word, object_endings);
        strvec_add(is_file && !is_value ? inputs : flags, word);
        names_library = names_library || starts_with(word, "-l") || starts_with(word, "-optl");
    }
    return names_library || inputs->count;
}

/* Left to itself, GHC writes the object beside a source whose path is absolute. */
struct error *compile_foreign_inputs(const struct recipe *recipe, const struct strvec *common,
                                     const struct strvec *inputs, const char *folder,
                                     struct strvec *objects)
{
    for (size_t i = 0; i < inputs->count; i++) {
        if (!is_file_with(inputs->items[i], source_endings)) {
            strvec_add(objects, inputs->items[i]);
            continue;
        }
        AUTO_FREE char *object = xasprintf("%s/foreign-%zu.o", folder, i);
        AUTO_STRVEC(words);
        strvec_extend(&words, common->items);
        strvec_extend(&words, (char *[]){"-c", inputs->items[i], "-o", object, NULL});
        TRY(recipe->run(recipe->data, words.items, NULL));
        strvec_add(objects, object);
    }
    return NULL;
}
