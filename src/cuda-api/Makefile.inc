# The two libraries that `warpsim run` preloads. They are built under src/cuda-api and installed in
# a private folder, so that nothing else ever takes them for NVIDIA's.
EXTRA_DIST += src/cuda-api/list-toolkit-names.sh

if HAVE_CUDA
pkglib_LTLIBRARIES = src/cuda-api/libcudart.la src/cuda-api/libcuda.la
cuda_api_CPPFLAGS = $(AM_CPPFLAGS) -idirafter '$(CUDA_INCLUDE)'

src_cuda_api_libcudart_la_SOURCES = \
	src/cuda-api/context.c src/cuda-api/context.h \
	src/cuda-api/copies.c \
	src/cuda-api/device_properties.c src/cuda-api/device_properties.def \
	src/cuda-api/devices.c \
	src/cuda-api/entry_points.c src/cuda-api/entry_points.h \
	src/cuda-api/errors.c \
	src/cuda-api/functions.c \
	src/cuda-api/generated_calls.h \
	src/cuda-api/host_process.c src/cuda-api/host_process.h \
	src/cuda-api/launch.c \
	src/cuda-api/memory.c src/cuda-api/memory.h \
	src/cuda-api/redirect.c \
	src/cuda-api/registry.c src/cuda-api/registry.h \
	src/cuda-api/simulation.c src/cuda-api/simulation.h \
	src/cuda-api/streams.c src/cuda-api/streams.h
src_cuda_api_libcudart_la_CPPFLAGS = $(cuda_api_CPPFLAGS)
src_cuda_api_libcudart_la_LIBADD = libwarpsim.la -ldl
# initfirst: redirect.c must run before any other library's constructors register their kernels.
src_cuda_api_libcudart_la_LDFLAGS = -version-number $(CUDA_MAJOR) \
	-Wl,-z,initfirst -Wl,-Bsymbolic -Wl,--version-script=src/cuda-api/libcudart.map
EXTRA_src_cuda_api_libcudart_la_DEPENDENCIES = src/cuda-api/libcudart.map

src_cuda_api_libcuda_la_SOURCES = src/cuda-api/driver.c src/cuda-api/host_process.c src/base/error.c
src_cuda_api_libcuda_la_CPPFLAGS = $(cuda_api_CPPFLAGS)
src_cuda_api_libcuda_la_LIBADD = -ldl
src_cuda_api_libcuda_la_LDFLAGS = -version-number 1 -export-symbols-regex '^cu[A-Z]'

toolkit_lists = src/cuda-api/libcudart.map src/cuda-api/runtime_functions.def \
	src/cuda-api/driver_functions.def src/cuda-api/error_names.def
BUILT_SOURCES += $(toolkit_lists)
CLEANFILES += $(toolkit_lists)
$(toolkit_lists): src/cuda-api/list-toolkit-names.sh config.status
	$(AM_V_GEN)$(MKDIR_P) $(@D) && CC='$(CC)' $(SHELL) $< $(@F) '$(CUDA_INCLUDE)' '$(CUDA_RUNTIME)' \
		>$@.tmp && mv $@.tmp $@
endif

include tests/cuda-api/Makefile.inc
