/* The command: its options, and what it runs. */
#include <errno.h>
#include <getopt.h>
#include <limits.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/base/interrupt.h"
#include "core/base/memory.h"
#include "core/base/nearest.h"
#include "core/base/offload.h"
#include "core/base/random.h"
#include "interp/lang/array.h"
#include "interp/lang/interpreter.h"
#include "interp/lang/str.h"
#include "interp/lesson/lesson.h"
#include "interp/repl/console.h"
#include "interp/repl/help.h"
#include "interp/repl/repl.h"
#include "interp/view/watch.h"

enum { DONE = 0, FAULT = 1, WRONG_USAGE = 2, INTERRUPTED = 130 };
enum { MOST_THREADS = 1024 };

static const char usage[] =
    "usage: mw [OPTION...]                 open the prompt\n"
    "       mw [OPTION...] FILE [ARG...]   run a script; a FILE of - is standard input\n"
    "       mw [OPTION...] -e CODE         run CODE and show its last value\n"
    "       mw --lesson [NAME or FILE]     list the lessons, or step through one\n"
    "       mw --handout NAME or FILE      run a lesson, and write it as one HTML page\n"
    "\n"
    "mw is a language for multiplicative weights, games and online learning.\n"
    "\n"
    "  -i               open the prompt after the script or CODE\n"
    "      --watch      open the live view for each run\n"
    "      --seed N     make the random numbers repeatable\n"
    "      --threads N  use at most N threads\n"
    "      --reference  write the reference of all built-ins, as Markdown\n"
    "  -h, --help       show this help\n"
    "      --version    show the version\n"
    "\n"
    "Exit status: 0 done, 1 an error in the script or its data, 2 wrong usage,\n"
    "130 interrupted.\n"
    "\n"
    "Try: mw -e 'minimax([0 -1 2; 1 0 -1; -1 1 0])'\n"
    "     mw --lesson tour\n";

enum { WATCH = 256, SEED, THREADS, LESSON, HANDOUT, REFERENCE, VERSION };

static const struct option long_options[] = {
    {"watch", no_argument, NULL, WATCH},
    {"seed", required_argument, NULL, SEED},
    {"threads", required_argument, NULL, THREADS},
    {"lesson", no_argument, NULL, LESSON},
    {"handout", no_argument, NULL, HANDOUT},
    {"reference", no_argument, NULL, REFERENCE},
    {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, VERSION},
    {0},
};

typedef struct {
    int query;    /* The option that asks for a text in place of a run, or 0. */
    int teaching; /* LESSON, HANDOUT or 0. */
    const char *code, *file;
    bool prompt, watch;
    char **args; /* Ended by NULL. */
} Command;

static bool parse_count(const char *option, const char *text, uint64_t least, uint64_t most,
                        uint64_t *count, MwError *err)
{
    char *end;
    errno = 0;
    *count = strtoull(text, &end, 10);
    if (*text >= '0' && *text <= '9' && !*end && !errno && *count >= least && *count <= most)
        return true;
    return mw_fail(err, "%s needs a whole number from %ju to %ju, not \"%s\"", option,
                   (uintmax_t)least, (uintmax_t)most, text);
}

static bool refuse_option(const char *word, MwError *err)
{
    if (optopt && optopt < WATCH && strncmp(word, "--", 2) != 0)
        return mw_fail(err, "unknown option -%c", optopt);
    MwNearest nearest = {.wrong = word + strspn(word, "-")};
    for (const struct option *option = long_options; option->name; option++)
        mw_nearest_offer(&nearest, option->name);
    if (nearest.best)
        return mw_fail(err, "unknown option %s; did you mean --%s?", word, nearest.best);
    return mw_fail(err, "unknown option %s", word);
}

static bool take_option(Command *command, int option, const char *word, MwError *err)
{
    uint64_t count;
    switch (option) {
    case 'e':
        if (command->code)
            return mw_fail(err, "-e is given twice; join the statements with ;");
        command->code = optarg;
        return true;
    case 'i':
        command->prompt = true;
        return true;
    case WATCH:
        command->watch = true;
        return true;
    case LESSON:
    case HANDOUT:
        command->teaching = option;
        return true;
    case SEED:
        if (!parse_count("--seed", optarg, 0, UINT64_C(1) << 53, &count, err))
            return false;
        mw_random_seed(mw_random_shared(), count);
        return true;
    case THREADS:
        if (!parse_count("--threads", optarg, 1, MOST_THREADS, &count, err))
            return false;
        omp_set_num_threads((int)count);
        return true;
    case ':':
        return mw_fail(err, "%s needs %s", word, optopt == 'e' ? "some code" : "a number");
    case '?':
        return refuse_option(word, err);
    default:
        command->query = option;
        return true;
    }
}

static bool complete_teaching(Command *command, MwError *err)
{
    if (command->code || command->prompt)
        return mw_fail(err, "a lesson goes with neither -e nor -i");
    if (command->file || command->query)
        return true;
    command->query = LESSON;
    return command->teaching == LESSON ||
           mw_fail(err, "--handout needs a lesson's name or a file; mw --lesson lists the names");
}

static bool parse_command(int argc, char **argv, Command *command, MwError *err)
{
    for (;;) {
        const char *word = argv[optind];
        int option = getopt_long(argc, argv, "+:e:ih", long_options, NULL);
        /* Options may follow a lesson's name, as they may not a script's. */
        if (option == -1 && command->teaching && !command->file && optind < argc) {
            command->file = argv[optind++];
            continue;
        }
        if (option == -1)
            break;
        if (!take_option(command, option, word, err))
            return false;
    }
    command->args = argv + optind;
    if (command->teaching)
        return complete_teaching(command, err);
    if (command->code)
        return true;
    if (*command->args)
        command->file = *command->args++;
    else if (isatty(STDIN_FILENO))
        command->prompt = true;
    else if (!command->prompt)
        command->file = "-";
    return true;
}

static bool is_standard_input(const char *file)
{
    return strcmp(file, "-") == 0;
}

static bool read_script(const char *file, MwText *source, MwError *err)
{
    FILE *stream = is_standard_input(file) ? stdin : fopen(file, "r");
    if (!stream)
        return mw_fail(err, "cannot open %s: %s", file, strerror(errno));
    char block[1 << 14];
    while (!feof(stream) && !ferror(stream) && !source->failed && !mw_interrupted)
        mw_text_add(source, block, fread(block, 1, sizeof block, stream));
    const char *name = stream == stdin ? "standard input" : file;
    bool ok = !ferror(stream) || mw_fail(err, "cannot read %s: %s", name, strerror(errno));
    if (stream != stdin)
        fclose(stream);
    return mw_interrupt_check(err) && ok && mw_text_check(source, err);
}

static MwValue argument_list(char **args, MwError *err)
{
    MwArray *list = mw_list_new(0, err);
    for (; list && *args; args++) {
        if (!mw_array_push(list, mw_string_of(*args, err), err)) {
            mw_release(mw_value(list));
            return MW_FAILED;
        }
    }
    return mw_value(list);
}

/* The script's folder, or else the current one. */
static MwValue script_folder(const char *file, MwError *err)
{
    char path[PATH_MAX];
    if (file && !is_standard_input(file) && realpath(file, path))
        return mw_string_new(path, mw_size_max(1, (size_t)(strrchr(path, '/') - path)), err);
    return mw_string_of(getcwd(path, sizeof path) ? path : ".", err);
}

static bool run_source(const Command *command, const MwText *script, MwError *err)
{
    bool silent = true;
    MwValue value = MW_NIL;
    if (command->code) {
        value = mw_run_source("-e", command->code, strlen(command->code), &silent, err);
    } else if (command->file) {
        const char *name = is_standard_input(command->file) ? "stdin" : command->file;
        value = mw_run_source(name, mw_text_string(script), script->length, NULL, err);
    }
    mw_watch_finish(mw_failed(value));
    bool ok = !mw_failed(value) && (silent || mw_console_show(value, err));
    mw_release(value);
    return ok;
}

/* Reports a failure, and gives the exit status that it asks for. */
static int status_of(const MwError *err)
{
    if (err->kind != MW_ERROR_EXIT)
        mw_console_report(err);
    return err->status;
}

static int teach(const Command *command, const MwText *script)
{
    MwError err;
    MwLesson lesson;
    bool ok = mw_lesson_read(&lesson, command->file, mw_text_string(script), &err) &&
              (command->teaching == LESSON ? mw_lesson_play : mw_lesson_handout)(&lesson, &err);
    mw_lesson_free(&lesson);
    return ok ? DONE : status_of(&err);
}

static int run(const Command *command, const MwText *script)
{
    MwError err;
    if (!mw_interpreter_start(&err) ||
        !mw_global_set("ARGS", argument_list(command->args, &err), &err) ||
        !mw_global_set("DIR", script_folder(command->file, &err), &err))
        return status_of(&err);
    mw_watch_install(command->watch);
    if (command->teaching)
        return teach(command, script);

    bool ok = run_source(command, script, &err);
    int status = ok ? DONE : status_of(&err);
    if (command->prompt && (ok || err.kind != MW_ERROR_EXIT))
        return mw_repl_run();
    /* A solver answers Ctrl-C with what it has so far, but the script's work is still not whole. */
    return ok && mw_interrupted ? INTERRUPTED : status;
}

static int answer(int query)
{
    MwError err;
    if (query == REFERENCE)
        return mw_help_reference(&err) ? DONE : status_of(&err);
    if (query == LESSON)
        return mw_lessons_list(&err) ? DONE : status_of(&err);
    fputs(query == VERSION ? PACKAGE_STRING "\n" : usage, stdout);
    return DONE;
}

static int obey(int argc, char **argv)
{
    Command command = {0};
    MwError err;
    if (!parse_command(argc, argv, &command, &err)) {
        mw_console_remark("mw", err.message);
        fputs("Try mw --help.\n", stderr);
        return WRONG_USAGE;
    }
    if (command.query)
        return answer(command.query);

    MwText script = {0}, lesson = {0};
    int status;
    bool found = !command.teaching || mw_lesson_find(command.file, &lesson, &err);
    command.file = lesson.length ? lesson.bytes : command.file;
    if (found && (!command.file || read_script(command.file, &script, &err))) {
        status = run(&command, &script);
    } else {
        mw_console_remark("mw", err.message);
        status = err.kind == MW_ERROR_INTERRUPT ? INTERRUPTED : WRONG_USAGE;
    }
    mw_text_free(&script);
    mw_text_free(&lesson);
    return status;
}

int main(int argc, char **argv)
{
    mw_memory_start();
    mw_console_start();
    int status = obey(argc, argv);
    MwError err;
    if (!mw_console_flush(&err) && status == DONE) {
        mw_console_remark("mw", err.message);
        status = FAULT;
    }
#if defined(MW_SANITIZED) || defined(MW_COVERAGE)
    /* They report at exit, which is safe once no job that Ctrl-C abandoned is still running. */
    if (!mw_offload_collect()) {
        mw_interpreter_stop();
        return status;
    }
#endif
    /* The system frees memory and ends threads faster than we and the libraries would. */
    _exit(status);
}
