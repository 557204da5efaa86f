/* touch PAGES [thread|fork]: writes to that many fresh pages, in the main thread, another thread or
 * a child. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static void *touch(void *count)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    size_t size = strtoul(count, NULL, 10) * page;
    char *memory =
        mmap(NULL, size + page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(memory, size + page, MADV_NOHUGEPAGE);
    for (size_t at = 0; at < size; at += page)
        memory[at] = 1;
    return NULL;
}

int main(int argc, char **argv)
{
    pthread_t thread;
    if (argc > 2 && strcmp(argv[2], "thread") == 0)
        return pthread_create(&thread, NULL, touch, argv[1]) || pthread_join(thread, NULL);
    if (argc > 2 && fork() != 0)
        return wait(NULL) < 0;
    touch(argv[1]);
    return 0;
}
