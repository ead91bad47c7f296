// The types of a workload's data, and single values of them.
#pragma once

#include "base/json.h"

typedef enum ElementKind { ELEMENT_UNSIGNED, ELEMENT_SIGNED, ELEMENT_FLOAT } ElementKind;

typedef struct ElementType {
    const char *name;
    unsigned bytes;
    ElementKind kind;
} ElementType;

// Holds every u64 and s64, and any difference of two.
typedef __int128 Whole;

// The type says which member is meant.
typedef union Element {
    Whole whole;
    double real;
} Element;

typedef struct ElementText {
    char text[32];
} ElementText;

// These two give NULL if there is no such type.
const ElementType *element_type_named(const char *name);
const ElementType *element_type_of(ElementKind kind, unsigned bytes);
const ElementType *element_type_read(const cJSON *value, const char *what, Error *error);

// The bounds of an integer type.
Whole element_least(const ElementType *type);
Whole element_most(const ElementType *type);
// For a float type, whether the value rounds to a finite one.
bool element_fits(const ElementType *type, Element element);

// Exact over all 64 bits, with either sign.
bool element_read_whole(const cJSON *value, const char *what, Whole least, Whole most,
                        Whole *result, Error *error);
// A float may also be "nan", "inf" or "-inf". A message starts with `what`.
bool element_read(const ElementType *type, const cJSON *value, const char *what, Element *element,
                  Error *error);

void element_store(const ElementType *type, Element element, void *to);
Element element_load(const ElementType *type, const void *from);
// With enough digits to tell any two values apart.
ElementText element_text(const ElementType *type, Element element);
