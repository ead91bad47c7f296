libwarpsim_la_SOURCES += src/runtime/run_options.c src/runtime/run_options.h
unit_tests += tests/runtime/test_run_options
