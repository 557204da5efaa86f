/* chain TURNS: multiplications that each wait for the last, so a busy sibling thread matters
 * little. */
#include <stdlib.h>

int main(int argc, char **argv)
{
    unsigned long value = 1;
    for (long turns = strtol(argv[1], NULL, 10); turns > 0; turns--) {
        value = value * 6364136223846793005UL + 1;
        __asm__ volatile("" : "+r"(value));
    }
    return 0;
}
