libwarpsim_la_SOURCES += \
	src/cuda-sim/exec/arithmetic/approximate.c \
	src/cuda-sim/exec/arithmetic/bit_field.c \
	src/cuda-sim/exec/arithmetic/carry.c \
	src/cuda-sim/exec/arithmetic/combine.h \
	src/cuda-sim/exec/arithmetic/compare.c \
	src/cuda-sim/exec/arithmetic/convert_float.c \
	src/cuda-sim/exec/arithmetic/convert_integer.c \
	src/cuda-sim/exec/arithmetic/divide.c \
	src/cuda-sim/exec/arithmetic/elementary.h \
	src/cuda-sim/exec/arithmetic/families.h \
	src/cuda-sim/exec/arithmetic/float_format.c \
	src/cuda-sim/exec/arithmetic/float_format.h \
	src/cuda-sim/exec/arithmetic/float_rules.h \
	src/cuda-sim/exec/arithmetic/floating.c \
	src/cuda-sim/exec/arithmetic/half.c \
	src/cuda-sim/exec/arithmetic/integer.c \
	src/cuda-sim/exec/arithmetic/lanewise.h \
	src/cuda-sim/exec/arithmetic/logic.c \
	src/cuda-sim/exec/arithmetic/multiply.c \
	src/cuda-sim/exec/arithmetic/scalar.h
