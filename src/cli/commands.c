#include "cli/commands.h"

#include "base/alloc.h"
#include "base/suggest.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void refuse_long_option(const char *argument, const struct option *known, Error *error) {
    char *name = xstrndup(argument + 2, strcspn(argument + 2, "="));
    Suggestion suggestion = {name};
    for (; known->name; known++)
        suggestion_consider(&suggestion, known->name);
    if (optopt)
        error_set(error, "--%s takes no value", name);
    else if (suggestion.nearest)
        error_set(error, "unknown option '--%s'; did you mean '--%s'?", name, suggestion.nearest);
    else
        error_set(error, "unknown option '--%s'", name);
    free(name);
}

int command_next_option(int argc, char **argv, const char *short_options,
                        const struct option *long_options, Error *error) {
    int before = optind, option = getopt_long(argc, argv, short_options, long_options, NULL);
    if (option != ':' && option != '?') return option;
    const char *argument = argv[optind - 1];
    if (option == ':')
        error_set(error, "%s needs a value", argument);
    else if (optind > before && strncmp(argument, "--", 2) == 0)
        refuse_long_option(argument, long_options, error);
    else
        error_set(error, "unknown option '-%c'", optopt);
    return '?';
}

int command_misused(const char *command, const Error *error) {
    error_report(error);
    fprintf(stderr, "See 'warpsim %s%s--help'.\n", command, command[0] ? " " : "");
    return EXIT_USAGE;
}

int command_failed(const Error *error) {
    error_report(error);
    return EXIT_FAILURE;
}
