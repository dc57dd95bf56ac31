/* Processor time and peak memory of long streams of queued calls, from queueing to the check by plain GMP.
   The streams of wide numbers, flushes and threads make fewer calls than the count that divides their time.
   Usage: scale [NAME [CALLS]...] */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../c-tests/faults/loads.h"

int main(int argc, char **argv) {
    char *usual[] = {"1000000", "3000000", "10000000", NULL}, **counts = argc > 2 ? argv + 2 : usual;
    printf("%-32s", "ns a call, and peak MB, at");
    for (char **count = counts; *count; count++) printf("%16s", *count);
    for (const Load *load = LOADS; load->name; load++) {
        if (argc > 1 && !strstr(load->name, argv[1])) continue;
        printf("\n%-32s", load->name);
        for (char **count = counts; *count; count++) {
            Usage usage = measure(load, atol(*count));
            printf("%10.0f%6ld", 1e9 * usage.seconds / atol(*count), usage.bytes >> 20);
        }
    }
    putchar('\n');
}
