// What this project used of the old CUDA SDK's helpers, which no toolkit has had since 5.0.
#ifndef SDK_HELPERS_H
#define SDK_HELPERS_H 2

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
