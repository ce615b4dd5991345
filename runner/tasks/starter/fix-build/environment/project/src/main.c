#include <stdio.h>
#include <string.h>

#include "config.h"
#include "stats.h"
#include "version.h"

int main(int argc, char **argv) {
    if (argc > 1 && strcmp(argv[1], "--version") == 0) {
        puts(VERSION);
        return 0;
    }
    double values[MOST_VALUES];
    int count = 0;
    while (count < MOST_VALUES && scanf("%lf", &values[count]) == 1) count++;
    printf("%.*f %.*f\n", DIGITS, mean(values, count), DIGITS, deviation(values, count));
    return 0;
}
