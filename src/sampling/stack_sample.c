#include "sampling/stack_sample.h"

/* In a queue, this is followed by the native frames and then by the Haskell frames. */
struct packed {
    double weight;
    size_t native_count, haskell_count;
    enum stack_end native_end;
    enum stg_end haskell_end;
    enum haskell_link link;
    bool in_kernel, of_haskell;
};

void stack_sample_complete(struct stack_sample *sample, struct processes *processes,
                           const struct process *process, bool in_kernel)
{
    sample->in_kernel = in_kernel;
    sample->of_haskell = process_is_haskell(processes, process);
    sample->haskell.link = LINK_NOT_SOUGHT;
    sample->haskell.end = STG_FAILED;
    sample->haskell.count = 0;
}

void stack_sample_pack(struct strbuf *queue, const struct stack_sample *sample, double weight)
{
    struct packed head = {
        .weight = weight,
        .native_count = sample->native.count,
        .haskell_count = sample->haskell.count,
        .native_end = sample->native.end,
        .haskell_end = sample->haskell.end,
        .link = sample->haskell.link,
        .in_kernel = sample->in_kernel,
        .of_haskell = sample->of_haskell,
    };
    strbuf_add(queue, (struct span){(const char *)&head, sizeof head});
    strbuf_add(queue, (struct span){(const char *)sample->native.frames,
                                    head.native_count * sizeof(struct location)});
    strbuf_add(queue, (struct span){(const char *)sample->haskell.frames,
                                    head.haskell_count * sizeof(struct location)});
}

static void take(struct span *rest, void *to, size_t size)
{
    memcpy(to, rest->data, size);
    *rest = span_skip(*rest, size);
}

bool stack_sample_unpack(struct span *rest, struct stack_sample *sample, double *weight)
{
    struct packed head;
    if (!rest->length)
        return false;
    take(rest, &head, sizeof head);
    take(rest, sample->native.frames, head.native_count * sizeof(struct location));
    take(rest, sample->haskell.frames, head.haskell_count * sizeof(struct location));
    *weight = head.weight;
    sample->native.count = head.native_count;
    sample->native.end = head.native_end;
    sample->haskell.count = head.haskell_count;
    sample->haskell.end = head.haskell_end;
    sample->haskell.link = head.link;
    sample->in_kernel = head.in_kernel;
    sample->of_haskell = head.of_haskell;
    return true;
}
