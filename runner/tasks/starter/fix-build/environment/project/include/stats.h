double mean(const double *values, int count);
double deviation(const double *values, int count);
