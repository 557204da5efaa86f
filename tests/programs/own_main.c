/* Starts GHC's runtime as a program that is linked with -no-hs-main does. */
#include <stdlib.h>

void hs_init(int *argc, char ***argv);
void hs_exit(void);

int main(int argc, char **argv)
{
    hs_init(&argc, &argv);
    hs_exit();
    exit(0);
}
