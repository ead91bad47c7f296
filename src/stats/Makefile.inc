libwarpsim_la_SOURCES += \
	src/stats/counters.c src/stats/counters.def src/stats/counters.h \
	src/stats/trace_writer.c src/stats/trace_writer.h
