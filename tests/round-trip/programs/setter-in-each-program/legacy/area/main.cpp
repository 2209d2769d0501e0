#include <stdio.h>

#include "../lib/settings.h"

int main()
{
    set("width", 6);
    set("height", 7);
    printf("%d\n", run());
    return 0;
}
