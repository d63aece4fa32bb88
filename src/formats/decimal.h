// Numbers to and from text, always with a decimal point, whatever locale the calling program has set.
#pragma once

// As strtod. `end` may be NULL.
double sp_decimal_read(const char *text, const char **end);

typedef struct {
    char text[32];
} sp_decimal;

// Text that reads back to the same bits, with no needless digits.
sp_decimal sp_decimal_of(double value);

// To so many significant digits.
double sp_decimal_rounded(double value, int digits);
