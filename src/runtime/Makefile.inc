libwarpsim_la_SOURCES += src/runtime/run_options.c src/runtime/run_options.h
unit_tests += tests/runtime/test_run_options
libwarpsim_la_SOURCES += \
	src/runtime/run_folder.c src/runtime/run_folder.h \
	src/runtime/trace_file.c src/runtime/trace_file.h
