libwarpsim_la_SOURCES += \
	src/cuda-sim/ptx/module.h \
	src/cuda-sim/ptx/types.c src/cuda-sim/ptx/types.h
