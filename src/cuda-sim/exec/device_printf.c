#include "cuda-sim/exec/device_printf.h"

#define MOST_ARGUMENTS 32 // CUDA prints any later conversion as it stands
#define DIGITS "0123456789"

// Each format below is rebuilt from a conversion that has been checked.
#pragma GCC diagnostic ignored "-Wformat-nonliteral"

typedef struct Printer {
    const GuestReader *reader;
    uint64_t next_argument;
    int used;
    FILE *out;
} Printer;

// %[flags][width][.precision][size]type
typedef struct Conversion {
    const char *flags, *width, *precision, *size, *type; // the precision is NULL if there is none
} Conversion;

static const char *skip_number(const char *text) {
    return text + (*text == '*' ? 1 : strspn(text, DIGITS));
}

static Conversion split(const char *percent) {
    Conversion conversion = {percent + 1};
    conversion.width = conversion.flags + strspn(conversion.flags, "#0+- ");
    conversion.size = skip_number(conversion.width);
    if (*conversion.size == '.') {
        conversion.precision = conversion.size + 1;
        conversion.size = skip_number(conversion.precision);
    }
    conversion.type = conversion.size + strspn(conversion.size, "hlzjt");
    return conversion;
}

static bool take(Printer *printer, void *value, size_t bytes) {
    printer->used++;
    printer->next_argument = round_up(printer->next_argument, bytes) + bytes;
    return guest_read(printer->reader, printer->next_argument - bytes, value, bytes);
}

static bool take_number(Printer *printer, const char *text, int32_t *number) {
    if (*text == '*') return take(printer, number, sizeof *number);
    *number = (int32_t)min_u64(strspn(text, DIGITS) ? strtoull(text, NULL, 10) : 0, INT32_MAX);
    return true;
}

static bool print_value(Printer *printer, Conversion conversion, const char *format, int32_t width,
                        int32_t precision) {
    bool is_float = strchr("eEfFgGaA", *conversion.type),
         is_pointer = strchr("sp", *conversion.type);
    bool is_wide = *conversion.type != 'c' && strchr("lzjt", *conversion.size);
    union {
        uint64_t bits;
        double real;
    } value = {0};
    if (!take(printer, &value, is_float || is_pointer || is_wide ? 8 : 4)) return false;
    if (is_float) {
        fprintf(printer->out, format, width, precision, value.real);
    } else if (*conversion.type == 's') {
        size_t most = precision < 0 ? SIZE_MAX : (size_t)precision;
        char *text =
            value.bits ? guest_read_string(printer->reader, value.bits, most) : xstrdup("(null)");
        if (!text) return false;
        fprintf(printer->out, format, width, precision, text);
        free(text);
    } else if (is_pointer) {
        fprintf(printer->out, format, width, precision, (void *)value.bits);
    } else if (is_wide) {
        fprintf(printer->out, format, width, precision, (long long)value.bits);
    } else {
        fprintf(printer->out, format, width, precision, (int)value.bits);
    }
    return true;
}

static bool print_conversion(Printer *printer, Conversion conversion) {
    int32_t width, precision = -1;
    if (!take_number(printer, conversion.width, &width) ||
        (conversion.precision && !take_number(printer, conversion.precision, &precision)))
        return false;
    const char *size = !strchr("diouxX", *conversion.type)      ? ""
                       : strchr("lzjt", *conversion.size)       ? "ll"
                       : strncmp(conversion.size, "hh", 2) == 0 ? "hh"
                       : *conversion.size == 'h'                ? "h"
                                                                : "";
    char *format = xasprintf("%%%.*s*.*%s%c", (int)(conversion.width - conversion.flags),
                             conversion.flags, size, *conversion.type);
    bool printed = print_value(printer, conversion, format, width, precision);
    free(format);
    return printed;
}

int device_printf(const GuestReader *reader, const char *format, uint64_t arguments, FILE *out) {
    Printer printer = {reader, arguments, 0, out};
    for (; *format; format++) {
        if (*format != '%') {
            fputc(*format, out);
            continue;
        }
        Conversion conversion = split(format);
        bool is_known = *conversion.type && strchr("cdiouxXpeEfFgGaAs", *conversion.type);
        if (!is_known || printer.used >= MOST_ARGUMENTS) {
            fputc('%', out);
            format += format[1] == '%';
            continue;
        }
        if (!print_conversion(&printer, conversion)) break;
        format = conversion.type;
    }
    return printer.used;
}
