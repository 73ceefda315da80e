/* Prints what the generated header gives for a shorted sensor, two readings and an open one. */
#include <stdio.h>

#include "celsius.h"

int main(void)
{
    const int32_t readings[] = {0, 1000, 2048, 4095};
    for (int i = 0; i < 4; i++) {
        int32_t hundredths;
        celsius(&readings[i], &hundredths);
        printf("%ld counts: %.2f C\n", (long)readings[i], hundredths / 100.0);
    }
    return 0;
}
