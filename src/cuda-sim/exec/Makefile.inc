libwarpsim_la_SOURCES += \
	src/cuda-sim/exec/handler.h \
	src/cuda-sim/exec/instruction.h \
	src/cuda-sim/exec/modifiers.def \
	src/cuda-sim/exec/opcode.c src/cuda-sim/exec/opcode.h \
	src/cuda-sim/exec/warp.h
