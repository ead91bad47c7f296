bin_PROGRAMS += warpsim
warpsim_LDADD = libwarpsim.la
warpsim_SOURCES = \
	src/cli/commands.c src/cli/commands.h \
	src/cli/config_command.c \
	src/cli/main.c \
	src/cli/stats_command.c
