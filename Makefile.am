ACLOCAL_AMFLAGS = -I m4

AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/src -I$(builddir)/src -I$(srcdir)/tests $(DEPS_CFLAGS)
# A kernel's arithmetic is exactly what its handler says: the host compiler may not fuse it.
AM_CFLAGS = -std=c11 -pthread -ffp-contract=off -fno-math-errno -fno-trapping-math \
	-fno-semantic-interposition \
	-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 \
	-Wno-missing-field-initializers $(WERROR)

# Everything but the command and the CUDA libraries. Each folder's Makefile.inc adds its own files.
noinst_LTLIBRARIES = libwarpsim.la
libwarpsim_la_SOURCES =
nodist_libwarpsim_la_SOURCES =
libwarpsim_la_LIBADD = $(DEPS_LIBS) -lm

bin_PROGRAMS =
BUILT_SOURCES =
CLEANFILES =
EXTRA_DIST = LICENSE

# A unit test is one file, tests/FOLDER/test_NAME.c, listed in its folder's Makefile.inc.
unit_tests =
script_tests =
cuda_test_programs =
check_LTLIBRARIES = libtestsupport.la
libtestsupport_la_SOURCES =
libtestsupport_la_LIBADD = libwarpsim.la $(TEST_DEPS_LIBS)
LDADD = libtestsupport.la
check_PROGRAMS = $(unit_tests)
TESTS = $(unit_tests) $(script_tests)

include src/base/Makefile.inc
include src/config/Makefile.inc
include src/stats/Makefile.inc
include src/cuda-sim/ptx/Makefile.inc
include src/cuda-sim/lower/Makefile.inc
include src/cuda-sim/exec/Makefile.inc
include src/cuda-sim/exec/arithmetic/Makefile.inc
include src/mem/Makefile.inc
include src/timing/Makefile.inc
include src/runtime/Makefile.inc
include src/runtime/binary/Makefile.inc
include src/cuda-api/Makefile.inc
include src/cli/Makefile.inc
include tests/Makefile.inc
