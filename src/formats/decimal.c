#include "formats/decimal.h"

#include <float.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>

static locale_t c_locale(void) {
    return newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

double sp_decimal_read(const char *text, const char **end) {
    locale_t locale = c_locale();
    char *stop = NULL;
    double value = strtod_l(text, &stop, locale);
    freelocale(locale);
    if (end)
        *end = stop;
    return value;
}

sp_decimal sp_decimal_of(double value) {
    locale_t previous = uselocale(c_locale());
    sp_decimal decimal;
    for (int digits = DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        snprintf(decimal.text, sizeof decimal.text, "%.*g", digits, value);
        if (strtod(decimal.text, NULL) == value)
            break;
    }
    freelocale(uselocale(previous));
    return decimal;
}

// Both ways are in the caller's locale.
double sp_decimal_rounded(double value, int digits) {
    char text[64];
    snprintf(text, sizeof text, "%.*g", digits, value);
    return strtod(text, NULL);
}
