// `warpsim stats`: prints a trace as a table, CSV or JSON.
#include "base/suggest.h"
#include "cli/commands.h"
#include "stats/export.h"
#include "stats/summary.h"

#include <string.h>

static const char help[] =
    "usage: warpsim stats TRACE [--format table|csv|json]\n\n"
    "Prints what a run counted.\n\n"
    "  --format table  the summary of every kernel, then every counter (the default)\n"
    "  --format csv    a row for each launch, with a column for each counter\n"
    "  --format json   one object that holds the header and the kernel records\n\n"
    "example: warpsim stats sgemm.jsonl.gz --format csv > sgemm.csv\n";

typedef struct Format {
    const char *name;
    bool (*print)(TraceReader *reader, FILE *out, Error *error);
} Format;

static const Format formats[] = {
    {"table", summary_print_table}, {"csv", export_csv}, {"json", export_json}, {0}};

static const Format *find_format(const char *name, Error *error) {
    Suggestion suggestion = {name};
    for (const Format *format = formats; format->name; format++) {
        if (strcmp(format->name, name) == 0) return format;
        suggestion_consider(&suggestion, format->name);
    }
    error_set(error, "--format must be table, csv or json, not '%s'", name);
    suggestion_append(&suggestion, error);
    return NULL;
}

static bool print_trace(const char *path, const Format *format, Error *error) {
    TraceReader *reader = trace_reader_open(path, error);
    if (!reader) return false;
    bool printed = format->print(reader, stdout, error);
    if (printed && !trace_reader_info(reader)->end_reason)
        fprintf(stderr,
                "warpsim: warning: %s is incomplete: its run was killed or is still going\n", path);
    trace_reader_close(reader);
    return printed;
}

int command_stats(int argc, char **argv) {
    static const struct option known[] = {
        {"format", required_argument, NULL, 'f'}, {"help", no_argument, NULL, 'h'}, {0}};
    const Format *format = formats;
    Error error;
    for (int option; (option = command_next_option(argc, argv, ":h", known, &error)) != -1;) {
        if (option == 'h') {
            fputs(help, stdout);
            return EXIT_SUCCESS;
        }
        format = option == 'f' ? find_format(optarg, &error) : NULL;
        if (!format) return command_misused(argv[0], &error);
    }
    if (argc - optind != 1) {
        error_set(&error, "stats takes one trace, not %d", argc - optind);
        return command_misused(argv[0], &error);
    }
    return print_trace(argv[optind], format, &error) ? EXIT_SUCCESS : command_failed(&error);
}
