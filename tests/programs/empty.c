/* Does nothing, so that a measurement shows only the cost of starting a program. */
int main(void)
{
    return 0;
}
