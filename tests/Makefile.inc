libtestsupport_la_SOURCES += tests/support/unit.c tests/support/unit.h
