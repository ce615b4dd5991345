#include "stats.h"

#include <math.h>

#include "config.h"

double mean(const double *values, int count) {
    double sum = 0;
    for (int i = 0; i < count; i++) sum += values[i];
    return sum / count;
}

double deviation(const double *values, int count) {
    double centre = mean(values, count), sum = 0;
    for (int i = 0; i < count; i++) sum += pow(values[i] - centre, 2);
    return sqrt(sum / (count - CORRECTION));
}
