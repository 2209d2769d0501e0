#include <stdio.h>

#include "rates.cuh"

int main()
{
    loadRates(4, 10);
    printf("%d %d\n", weekday(3), weekend(3));
    return 0;
}
