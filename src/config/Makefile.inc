libwarpsim_la_SOURCES += \
	src/config/config.c src/config/config.h \
	src/config/option.c src/config/option.h \
	src/config/options.def src/config/policies.def \
	src/config/shipped.h \
	src/config/validate.c

# Every file in configs/ is a shipped GPU. The installed copies are only for people to read.
shipped_configs = $(sort $(wildcard $(srcdir)/configs/*.json))
shippeddir = $(pkgdatadir)/configs
dist_shipped_DATA = $(shipped_configs)

nodist_libwarpsim_la_SOURCES += src/config/shipped_gpus.c
CLEANFILES += src/config/shipped_gpus.c
EXTRA_DIST += src/config/embed.sh

# The folder itself is listed so that removing or renaming a file is noticed.
src/config/shipped_gpus.c: $(srcdir)/src/config/embed.sh $(srcdir)/configs $(shipped_configs)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && \
		$(SHELL) $(srcdir)/src/config/embed.sh $(shipped_configs) >$@.tmp && mv $@.tmp $@

unit_tests += tests/config/test_config tests/config/test_validate
