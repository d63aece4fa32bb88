#include "formats/decimal.h"

#include <float.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>

static locale_t enter_c_locale(void) {
    return uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));
}

static void leave_c_locale(locale_t previous) {
    freelocale(uselocale(previous));
}

double sp_decimal_read(const char *text, const char **end) {
    locale_t previous = enter_c_locale();
    char *stop = NULL;
    double value = strtod(text, &stop);
    leave_c_locale(previous);
    if (end)
        *end = stop;
    return value;
}

sp_decimal sp_decimal_of(double value) {
    locale_t previous = enter_c_locale();
    sp_decimal decimal;
    for (int digits = DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        snprintf(decimal.text, sizeof decimal.text, "%.*g", digits, value);
        if (strtod(decimal.text, NULL) == value)
            break;
    }
    leave_c_locale(previous);
    return decimal;
}
