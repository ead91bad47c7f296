#include "runtime/workload/element.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const ElementType types[] = {
    {"u8", 1, ELEMENT_UNSIGNED},
    {"u16", 2, ELEMENT_UNSIGNED},
    {"u32", 4, ELEMENT_UNSIGNED},
    {"u64", 8, ELEMENT_UNSIGNED},
    {"s8", 1, ELEMENT_SIGNED},
    {"s16", 2, ELEMENT_SIGNED},
    {"s32", 4, ELEMENT_SIGNED},
    {"s64", 8, ELEMENT_SIGNED},
    {"f32", 4, ELEMENT_FLOAT},
    {"f64", 8, ELEMENT_FLOAT},
    {0},
};

const ElementType *element_type_named(const char *name) {
    for (const ElementType *type = types; type->name; type++)
        if (strcmp(name, type->name) == 0) return type;
    return NULL;
}

const ElementType *element_type_of(ElementKind kind, unsigned bytes) {
    for (const ElementType *type = types; type->name; type++)
        if (type->kind == kind && type->bytes == bytes) return type;
    return NULL;
}

const ElementType *element_type_read(const cJSON *value, const char *what, Error *error) {
    const ElementType *found = element_type_named(cJSON_GetStringValue(value) ?: "");
    if (found) return found;
    Error choices = {"one of"};
    for (const ElementType *type = types; type->name; type++)
        error_append(&choices, "%s %s", type == types ? "" : ",", type->name);
    json_mismatch(value, what, choices.message, error);
    return NULL;
}

Whole element_most(const ElementType *type) {
    return low_bits(type->bytes * 8 - (type->kind == ELEMENT_SIGNED));
}

Whole element_least(const ElementType *type) {
    return type->kind == ELEMENT_SIGNED ? -element_most(type) - 1 : 0;
}

bool element_fits(const ElementType *type, Element element) {
    if (type->kind != ELEMENT_FLOAT)
        return element.whole >= element_least(type) && element.whole <= element_most(type);
    return type->bytes == sizeof(float) ? isfinite((float)element.real) : isfinite(element.real);
}

static ElementText whole_text(Whole whole) {
    ElementText result;
    snprintf(result.text, sizeof result.text, "%s%" PRIu64, whole < 0 ? "-" : "",
             (uint64_t)(whole < 0 ? -whole : whole));
    return result;
}

static bool to_whole(const cJSON *value, Whole *whole) {
    if (!value || !cJSON_IsNumber(value)) return false;
    if (fabs(value->valuedouble) < 0x1p53) {
        *whole = (int64_t)value->valuedouble;
        return (double)*whole == value->valuedouble;
    }
    // The reader keeps the text of a number that a double may have rounded.
    bool is_negative = value->valuedouble < 0;
    char *end;
    errno = 0;
    *whole = strtoull(value->valuestring + is_negative, &end, 10);
    if (is_negative) *whole = -*whole;
    return !*end && !errno;
}

bool element_read_whole(const cJSON *value, const char *what, Whole least, Whole most,
                        Whole *result, Error *error) {
    if (to_whole(value, result) && *result >= least && *result <= most) return true;
    char expected[128];
    snprintf(expected, sizeof expected, "a whole number from %s to %s", whole_text(least).text,
             whole_text(most).text);
    json_mismatch(value, what, expected, error);
    return false;
}

bool element_read(const ElementType *type, const cJSON *value, const char *what, Element *element,
                  Error *error) {
    if (type->kind != ELEMENT_FLOAT)
        return element_read_whole(value, what, element_least(type), element_most(type),
                                  &element->whole, error);
    const char *word = cJSON_GetStringValue(value) ?: "";
    if (!strcmp(word, "nan") || !strcmp(word, "inf") || !strcmp(word, "-inf")) {
        element->real = strtod(word, NULL);
        return true;
    }
    element->real = cJSON_GetNumberValue(value); // NaN for anything else
    if (element_fits(type, *element)) return true;
    char expected[80];
    snprintf(expected, sizeof expected, "a number that %s can hold, \"inf\", \"-inf\" or \"nan\"",
             type->name);
    return json_mismatch(value, what, expected, error);
}

// The host is little-endian, as the device is.
void element_store(const ElementType *type, Element element, void *to) {
    if (type->kind == ELEMENT_FLOAT && type->bytes == sizeof(float))
        memcpy(to, &(float){(float)element.real}, sizeof(float));
    else
        memcpy(to, &element, type->bytes);
}

Element element_load(const ElementType *type, const void *from) {
    if (type->kind == ELEMENT_FLOAT && type->bytes == sizeof(float)) {
        float single;
        memcpy(&single, from, sizeof single);
        return (Element){.real = single};
    }
    Element element = {0};
    memcpy(&element, from, type->bytes);
    if (type->kind == ELEMENT_SIGNED && element.whole > element_most(type))
        element.whole += 2 * element_least(type);
    return element;
}

ElementText element_text(const ElementType *type, Element element) {
    if (type->kind != ELEMENT_FLOAT) return whole_text(element.whole);
    ElementText result;
    snprintf(result.text, sizeof result.text, "%.*g", type->bytes == sizeof(float) ? 9 : 17,
             element.real);
    return result;
}
