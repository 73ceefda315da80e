/* Calls the generated function on each row of the table on standard input, and prints the worst error. */
#include <stdio.h>

void type_k(const float *in, float *out);

int main(void)
{
    double millivolts, celsius, worst = 0;
    int rows = 0;
    if (scanf("%*s") == EOF) return 1;
    for (; scanf("%lf,%lf", &millivolts, &celsius) == 2; rows++) {
        float in = (float)millivolts, out;
        type_k(&in, &out);
        if (out - celsius > worst) worst = out - celsius;
        if (celsius - out > worst) worst = celsius - out;
    }
    printf("%d rows, worst error %.3f C\n", rows, worst);
    return 0;
}
