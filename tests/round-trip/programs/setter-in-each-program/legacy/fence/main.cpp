#include <stdio.h>

#include "../lib/settings.h"

int main()
{
    set("width", 15);
    set("gate", 2);
    printf("%d\n", run());
    return 0;
}
