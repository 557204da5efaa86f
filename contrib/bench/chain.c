/*
 * chain TURNS: does a chain of multiplications. Each waits for the one before, so the speed hardly
 * depends on what the core's other hardware thread is doing.
 */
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
