/* A stand-in for KLEE, for tests on machines without it. It writes tests for sample.c.
 *
 *   cc stand_in.c -o klee
 *   ./klee --stand-in-bitcode=14.0.6 > sample.bc
 *
 * It takes KLEE's command line, prints what KLEE prints, and exits at once. Its tests depend only
 * on its options, its symbolic inputs and its seed. `search` decides which inputs it tends to
 * find, longer symbolic inputs reach more, and a `max-depth` below 20 leaves a single test.
 *
 * Its own options can be given in a space, or after its path in the command that runs it:
 *
 *   --stand-in=WHAT          behave in one of the ways in BEHAVIOURS below
 *   --stand-in-wait=PATH     once started, write nothing until PATH exists or SIGINT comes
 *   --stand-in-delay=MS      take this long
 *   --stand-in-unless=PATH   give up while loading, if PATH exists
 *   --stand-in-version=2.3   answer and name objects as KLEE 2.3 on LLVM 11 does
 *   --stand-in-bitcode=V     print the least bitcode that names LLVM V as its writer, and exit
 *
 * With the variable STAND_IN_FORK it is a fork that has `--search=param` and `--weight=FILE`, and prints that file.
 */
#define _GNU_SOURCE
#include <errno.h>
#include <signal.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define CRASH_LINE "22" /* of the null write in sample.c */

/* ---- Options. Each list is of words that end in a space. ---- */

#define BEHAVIOURS                                                                                 \
  "normal "         /* halt on time, with tests */                                                 \
  "bug "            /* make sure that one test crashes the sample */                               \
  "exhaust "        /* run out of paths */                                                         \
  "no-tests "       /* end in order without a test */                                              \
  "reject "         /* refuse an option */                                                         \
  "error "          /* give up while loading */                                                    \
  "disk-full "      /* give up for lack of space */                                                \
  "stall "          /* never finish linking */                                                     \
  "overrun "        /* ignore --max-time, and write the tests on a signal */                       \
  "in-query "       /* overrun inside a query of Z3, which keeps a SIGINT to itself */             \
  "slow-halt "      /* overrun, and take six seconds over writing the tests */                     \
  "hang "           /* write the tests, then never end */                                          \
  "crash "          /* write the tests, then die by SIGSEGV */                                     \
  "eat-memory "     /* write the tests, then fill 512 MiB and never end */                         \
  "share-memory "   /* hold 64 MiB in common with seven children for a second */                   \
  "flood "          /* print 16 MiB */                                                             \
  "leave-children " /* leave 50 children behind */

static const struct {
  const char *placeholder, *names, *values;
} OPTIONS[] = {
    {"",
     "allow-seed-extension allow-seed-truncation cex-cache-superset cex-cache-try-all "
     "check-div-zero check-overshift const-array-opt disable-inlining disable-verify "
     "emit-all-errors equality-substitution help-hidden klee-call-optimisation max-memory-inhibit "
     "named-seed-matching only-output-states-covering-new optimize output-istats output-module "
     "output-source output-stats posix-runtime readable-posix-inputs return-null-on-zero-malloc "
     "silent-klee-assume simplify-sym-indices smtlib-human-readable solver-optimize-divides "
     "track-instruction-time use-batching-search use-branch-cache use-call-paths use-cex-cache "
     "use-forked-solver use-independent-solver use-iterative-deepening-time-search "
     "use-visitor-hash verify-each version warn-all-external-symbols warnings-only-to-file "
     "watchdog ",
     ""},
    {"=<uint>",
     "batch-instructions max-depth max-forks max-memory max-stack-frames max-sym-array-size "
     "max-tests stand-in-delay ",
     ""},
    {"=<number>",
     "max-static-cpfork-pct max-static-cpsolve-pct max-static-fork-pct max-static-solve-pct ", ""},
    {"=<Values / Array Size>", "array-value-ratio array-value-symb-ratio ", ""},
    {"=<string>",
     "batch-time max-solver-time max-time output-dir seed-file seed-time stand-in-bitcode "
     "stand-in-unless stand-in-wait stats-write-interval timer-interval uncovered-update-interval ",
     ""},
    {"=<value>", "search ",
     "dfs bfs random-state random-path nurs:covnew nurs:md2u nurs:depth nurs:rp nurs:icnt "
     "nurs:cpicnt nurs:qc "},
    {"=<value>", "libc ", "none klee uclibc "},
    {"=<value>", "switch-type ", "simple llvm internal "},
    {"=<value>", "external-calls ", "none concrete all "},
    {"=<value>", "smtlib-abbreviation-mode ", "none let named "},
    {"=<value>", "smtlib-display-constants ", "bin hex dec "},
    {"=<value>", "stand-in ", BEHAVIOURS},
    {"=<value>", "stand-in-version ", "2.1 2.3 3.2 "},
};

static char **words; /* KLEE's options are words[1..bitcode], and the program's come after. */
static int word_count, bitcode;

static _Noreturn void die(const char *format, ...) {
  va_list values;
  va_start(values, format);
  vfprintf(stderr, format, values);
  fputc('\n', stderr);
  exit(1);
}

static const char *undashed(const char *word) { return word + strspn(word, "-"); }
static int word_length(const char *list) { return strcspn(list, " "); }

static int is_listed(const char *list, const char *word, int length) {
  for (; *list; list += word_length(list) + 1)
    if (word_length(list) == length && strncmp(list, word, length) == 0)
      return 1;
  return 0;
}

static const char *value_in(const char *word) {
  return strchr(word, '=') ? strchr(word, '=') + 1 : "true";
}

static const char *option(const char *name, const char *fallback) {
  for (int i = bitcode - 1; i > 0; i--) {
    const char *word = undashed(words[i]);
    if (strcspn(word, "=") == strlen(name) && strncmp(word, name, strlen(name)) == 0)
      return value_in(word);
  }
  return fallback;
}

static int is(const char *name, const char *value) { return strcmp(option(name, ""), value) == 0; }
static int told_to(const char *behaviour) { return is("stand-in", behaviour); }
static int is_klee_2(void) { return *option("stand-in-version", "3.2") == '2'; }
static int overruns(void) {
  return told_to("overrun") || told_to("in-query") || told_to("slow-halt");
}

static void check_option(const char *word) {
  const char *name = undashed(word), *value = value_in(word);
  int length = strcspn(name, "=");
  if (getenv("STAND_IN_FORK") && (is_listed("weight ", name, length) || !strcmp(name, "search=param")))
    return;
  for (size_t i = 0; i < COUNT(OPTIONS); i++) {
    if (!is_listed(OPTIONS[i].names, name, length))
      continue;
    if (*OPTIONS[i].values && !is_listed(OPTIONS[i].values, value, strlen(value)))
      die("klee: for the --%.*s option: Cannot find option named '%s'!", length, name, value);
    if (strcmp(OPTIONS[i].placeholder, "=<uint>") == 0 && value[strspn(value, "0123456789")])
      die("klee: for the --%.*s option: '%s' value invalid for uint argument!", length, name, value);
    return;
  }
  die("klee: Unknown command line argument '%s'.  Try: 'klee --help'", word);
}

static void print_help(void) {
  puts("USAGE: klee [options] <input bytecode> <program arguments>...\n\nOPTIONS:\n");
  for (size_t i = 0; i < COUNT(OPTIONS); i++)
    for (const char *name = OPTIONS[i].names; *name; name += word_length(name) + 1) {
      printf("  --%.*s%s   - An option of the stand-in\n", word_length(name), name,
             OPTIONS[i].placeholder);
      for (const char *value = OPTIONS[i].values; *value; value += word_length(value) + 1)
        printf("    =%.*s   -   A value\n", word_length(value), value);
      if (getenv("STAND_IN_FORK") && !strcmp(name, "search "))
        puts("    =param   -   A value\n  --weight=<string>   - An option of the fork");
    }
}

/* ---- Bitcode: an identification block with one plain record, and an empty module. ---- */

static unsigned char bits[256];
static size_t bit_count;

static void put_bits(uint32_t value, int width) {
  for (int i = 0; i < width; i++, bit_count++)
    bits[bit_count / 8] |= (value >> i & 1) << bit_count % 8;
}

static void put_vbr6(uint32_t value) {
  for (; value > 31; value >>= 5)
    put_bits(value | 32, 6);
  put_bits(value, 6);
}

static void put_block(int id, const char *text) {
  put_bits(1 | id << 2 | 5 << 10, 32);
  size_t length_at = bit_count / 8;
  put_bits(0, 32);
  if (*text) {
    put_bits(3, 5);
    put_vbr6(1);
    put_vbr6(strlen(text));
    for (; *text; text++)
      put_vbr6(*text);
  }
  bit_count = (bit_count + 5 + 31) / 32 * 32;
  bits[length_at] = (bit_count / 8 - length_at) / 4 - 1;
}

static void print_bitcode(const char *version) {
  char producer[32];
  snprintf(producer, sizeof producer, "LLVM%s", version);
  put_bits(0xDEC04342, 32);
  put_block(13, producer);
  put_block(8, "");
  fwrite(bits, 1, bit_count / 8, stdout);
}

/* ---- Tests. ---- */

static const char *const ARGUMENTS[] = {"-a", "A",   "-v",    "-n7", "-",   "-mx", "--sum", "-q",
                                        "-h", "-n0", "--max", "-mo", "-nz", "-!",  "B",     "--x"};
static const char *const INPUTS[] = {"12+", "9d*", "19-", "#c\n1", "x",  "82/",
                                     "10/", "+",   "99*", "12345", "d3", "31"};

static struct object {
  char name[32];
  uint32_t size;
  char bytes[4096];
} objects[160];
static int object_count, holds_crash;
static uint64_t random_state;
static char seed[1 << 16];
static size_t seed_size;

static uint64_t hash(uint64_t state, const char *bytes, size_t size) {
  while (size--)
    state = (state ^ (unsigned char)*bytes++) * 1099511628211u;
  return state;
}

static unsigned below(unsigned bound) {
  random_state = random_state * 6364136223846793005u + 1442695040888963407u;
  return (random_state >> 33) % bound;
}

/* Each searcher reaches its own third of a list. */
static const char *choose(const char *const *list, size_t count) {
  const char *search = option("search", "");
  return list[(hash(7, search, strlen(search)) % count + below(count / 3)) % count];
}

static FILE *create(const char *name) {
  char path[4096];
  snprintf(path, sizeof path, "%s/%s", option("output-dir", ""), name);
  FILE *file = fopen(path, "w");
  if (!file)
    die("KLEE: ERROR: cannot open file \"%s\": %s", path, strerror(errno));
  return file;
}

static void write_file(const char *name, const char *text) {
  FILE *file = create(name);
  fputs(text, file);
  fclose(file);
}

static struct object *add_object(const char *name, size_t size) {
  if (object_count == COUNT(objects) || size > sizeof objects->bytes)
    die("KLEE: ERROR: the symbolic inputs are too large for the stand-in");
  struct object *object = memset(&objects[object_count++], 0, sizeof *object);
  snprintf(object->name, sizeof object->name, "%s", name);
  object->size = size;
  return object;
}

/* Fills `length` bytes with `text`, or for the first test with the seed's object of that name. */
static void fill(struct object *object, size_t length, const char *text, int test) {
  char key[40];
  size_t size = strlen(text);
  int key_size = sprintf(key, "%c%s", (int)strlen(object->name), object->name);
  const char *found = test == 1 ? memmem(seed, seed_size, key, key_size) : NULL;
  if (found) {
    text = found + key_size + 4;
    size = (unsigned char)text[-2] << 8 | (unsigned char)text[-1];
  }
  memcpy(object->bytes, text, size < length ? size : length);
}

static void add_argument(int number, int length, int test) {
  char name[16];
  snprintf(name, sizeof name, "arg%02d", number);
  struct object *argument = add_object(name, length + 1);
  const char *text = choose(ARGUMENTS, COUNT(ARGUMENTS));
  fill(argument, length, told_to("bug") && test == 2 ? "-!" : text, test);
  holds_crash |= strncmp(argument->bytes, "-!", 2) == 0;
}

static char separator(void) { return is_klee_2() ? '-' : '_'; }

static void add_file(const char *name, int size, int test) {
  char stat_name[32];
  snprintf(stat_name, sizeof stat_name, "%s%cstat", name, separator());
  fill(add_object(name, size), size, choose(INPUTS, COUNT(INPUTS)), test);
  struct stat status = {.st_mode = S_IFREG | 0644, .st_nlink = 1, .st_ino = 1, .st_size = size};
  memcpy(add_object(stat_name, sizeof status)->bytes, &status, sizeof status);
}

static int number_at(int place) { return place < word_count ? atoi(words[place]) : 0; }

/* One object for each window in the table that kleetune's entry would read. */
static void add_windows(const char *path, int test) {
  uint64_t counts[2], part[4];
  FILE *file = fopen(path, "r");
  if (!file || fread(counts, sizeof counts, 1, file) != 1)
    die("KLEE: ERROR: unable to read: %s", path);
  for (uint64_t i = 0; i < counts[0] + 2 * counts[1] + 2 && fread(part, sizeof part, 1, file); i++) {
    const char *text = i < counts[0] ? choose(ARGUMENTS, COUNT(ARGUMENTS)) : choose(INPUTS, COUNT(INPUTS));
    if (part[2])
      fill(add_object("kleetune_window", part[2]), part[2], text, test);
  }
  fclose(file);
}

/* Makes the objects in the POSIX runtime's order, or gives its reason to refuse. */
static const char *make_objects(int test) {
  int arguments = 0, files = 0, file_size = 0, stdin_size = 0, has_stdout = 0;
  object_count = holds_crash = 0;
  for (int i = bitcode + 1; i < word_count; i++) {
    const char *word = undashed(words[i]);
    if (strcmp(word, "sym-arg") == 0) {
      add_argument(arguments++, number_at(++i), test);
    } else if (strcmp(word, "sym-args") == 0) {
      int least = number_at(++i), most = number_at(++i), length = number_at(++i);
      if (least > most || most == 0)
        return "Invalid range to --sym-args";
      int32_t count = least + below(most - least + 1);
      if (least < most)
        memcpy(add_object("n_args", 4)->bytes, &count, 4);
      while (count--)
        add_argument(arguments++, length, test);
    } else if (strcmp(word, "sym-files") == 0) {
      files = number_at(++i);
      file_size = number_at(++i);
      if (files == 0)
        return "The first argument to --sym-files (number of files) cannot be 0";
    } else if (strcmp(word, "sym-stdin") == 0) {
      stdin_size = number_at(++i);
    } else {
      has_stdout |= strcmp(word, "sym-stdout") == 0;
    }
  }
  char name[] = "A_data";
  for (name[1] = separator(); name[0] < 'A' + files; name[0]++)
    add_file(name, file_size, test);
  if (stdin_size)
    add_file("stdin", stdin_size, test);
  if (has_stdout)
    add_file("stdout", 1024, test);
  if (is_klee_2())
    add_object("model_version", 4)->bytes[0] = 1;
  if (strstr(words[word_count - 1], "/window-input"))
    add_windows(words[word_count - 1], test);
  return NULL;
}

static void put_number(FILE *file, uint32_t number) {
  for (int shift = 24; shift >= 0; shift -= 8)
    fputc(number >> shift & 255, file);
}

static void put_bytes(FILE *file, const char *bytes, uint32_t size) {
  put_number(file, size);
  fwrite(bytes, 1, size, file);
}

static void write_test(int test) {
  char name[32];
  snprintf(name, sizeof name, "test%06d.ktest", test);
  FILE *file = create(name);
  fputs("KTEST", file);
  put_number(file, 3);
  put_number(file, word_count - bitcode);
  for (int i = bitcode; i < word_count; i++)
    put_bytes(file, words[i], strlen(words[i]));
  put_number(file, 0);
  put_number(file, 0);
  put_number(file, object_count);
  for (int i = 0; i < object_count; i++) {
    put_bytes(file, objects[i].name, strlen(objects[i].name));
    put_bytes(file, objects[i].bytes, objects[i].size);
  }
  fclose(file);
}

static void write_report(int test, const char *kind, const char *message, const char *function,
                         const char *place) {
  char name[32];
  snprintf(name, sizeof name, "test%06d.%s.err", test, kind);
  FILE *file = create(name);
  fprintf(file, "Error: %s\nStack: \n\t#000000100 in %s() at %s\n\t#100000200 in main(1, 2)\n",
          message, function, place);
  fclose(file);
  fprintf(stderr, "KLEE: ERROR: %s: %s\n", place, message);
  fputs("KLEE: NOTE: now ignoring this error at this location\n", stderr);
}

/* Mixes in all that describes the configuration, and no path or time that varies by trial. */
static void seed_randomness(void) {
  FILE *file = fopen(option("seed-file", "/dev/null"), "r");
  if (!file)
    die("KLEE: ERROR: unable to open: %s", option("seed-file", ""));
  seed_size = fread(seed, 1, sizeof seed / 2, file);
  /* A test opens with the bitcode's path, which ends at the next length's leading zero. */
  size_t skipped = seed_size > 17 ? 17 + strnlen(seed + 17, seed_size - 17) : 0;
  random_state = hash(1, seed + skipped, seed_size - skipped);
  for (int i = 1; i < word_count; i++)
    if (i != bitcode && !strchr(words[i], '/') && !strstr(words[i], "-max-time=") &&
        !strstr(words[i], "-stand-in"))
      random_state = hash(random_state, words[i], strlen(words[i]));
}

static int write_tests(void) {
  int depth = atoi(option("max-depth", "0")), reported = 0;
  int count = depth > 0 && depth < 20 ? 1 : is("optimize", "true") ? 6 : 4;
  for (int test = 1; test <= count; test++) {
    const char *refusal = make_objects(test);
    if (told_to("slow-halt"))
      usleep(6000000 / count);
    write_test(test);
    if (refusal) {
      write_report(test, "user", refusal, "klee_init_env", "runtime/POSIX/klee_init_env.c:20");
      return test;
    }
    if (holds_crash && !reported++)
      write_report(test, "ptr", "memory error: null page access", "crash", "sample.c:" CRASH_LINE);
  }
  return count;
}

/* ---- The run. ---- */

static volatile sig_atomic_t interrupted;

static void on_interrupt(int number) {
  (void)number;
  const char *text = interrupted ? "KLEE: ctrl-c detected, exiting.\n"
                                 : "KLEE: ctrl-c detected, requesting interpreter to halt.\n";
  if (write(2, text, strlen(text)) < 0 || interrupted++)
    _exit(1);
}

static void on_interrupt_in_query(int number) {
  (void)number;
  if (is("stand-in-version", "2.1"))
    abort();
}

static _Noreturn void hang(void) {
  for (;;)
    pause();
}

static void crash(void) {
  fputs(" #0 0x00007f01 llvm::sys::PrintStackTrace(llvm::raw_ostream&, int) (/lib/llvm.so+0x1)\n"
        " #1 0x00007f02 (/lib/libc.so.6+0x2)\n"
        " #2 0x00005603 klee::WeightedRandomSearcher::getWeight(klee::ExecutionState*) (klee+0x3)\n"
        " #3 0x00005604 klee::Executor::run(klee::ExecutionState&) (klee+0x4)\n",
        stderr);
  raise(SIGSEGV);
}

/* Returns in the child. Unlike KLEE's, this watchdog never runs out of patience. */
static void fork_watchdog(void) {
  int status;
  fputs("KLEE: KLEE: WATCHDOG: watching its child\n", stderr);
  if (fork() == 0)
    return;
  while (wait(&status) < 0)
    continue;
  if (!WIFEXITED(status))
    die(is("warnings-only-to-file", "true") ? ""
                                            : "KLEE: WARNING: KLEE: watchdog exiting (no child)");
  exit(WEXITSTATUS(status));
}

static void fill_memory(size_t mebibytes) {
  static char *volatile held;
  if ((held = malloc(mebibytes << 20)))
    memset(held, 1, mebibytes << 20);
}

static void leave_children(int count) {
  while (count--)
    if (fork() == 0) {
      setsid();
      hang();
    }
}

static void start(void) {
  const char *folder = option("output-dir", "");
  struct rlimit stack, addresses;
  if (told_to("reject"))
    check_option("--max-instruction-time=10");
  if (access(option("stand-in-unless", ""), F_OK) == 0)
    die("KLEE: ERROR: a library is missing");
  if (told_to("error") || bitcode == word_count || access(words[bitcode], R_OK) != 0)
    die("KLEE: ERROR: error loading program: Loading file failed");
  if (mkdir(folder, 0775) != 0)
    die("KLEE: ERROR: cannot create \"%s\": %s", folder, strerror(errno));
  if (told_to("disk-full"))
    die("LLVM ERROR: IO failure on output stream: No space left on device");
  if (told_to("stall"))
    hang();
  seed_randomness();
  getrlimit(RLIMIT_STACK, &stack);
  getrlimit(RLIMIT_AS, &addresses);
  fprintf(stderr, "stand-in: stack %llu, addresses %llu\n", (unsigned long long)stack.rlim_cur,
          (unsigned long long)addresses.rlim_cur);

  FILE *weights = fopen(option("weight", ""), "r");
  for (char line[64]; weights && fgets(line, sizeof line, weights);)
    fprintf(stderr, "weight: %s", line);
  fputs("KLEE: Using Z3 solver backend\n", stderr);
  if (option("max-forks", NULL))
    write_file("warnings.txt", "KLEE: WARNING ONCE: skipping fork (max-forks reached)\n");
  write_file("assembly.ll", "; ModuleID = 'sample.bc'\n");
  /* KLEE 2.0's text, since SQLite is not at hand. */
  write_file("run.stats", "('NumStates','WallTime','SolverTime',)\n(12,2.0,0.5)\n(0,4.0,3.0)\n");
  write_file("run.istats", "events: Icov Forks \nfl=sample.c\nfn=parse\n1 95 1 30 \n2 45 1 9 \n");
  FILE *info = create("info");
  for (int i = 0; i < word_count; i++)
    fprintf(info, "%s%c", words[i], i + 1 < word_count ? ' ' : '\n');
  fprintf(info, "PID: %d\nStarted: 2000-01-01 00:00:00\n", (int)getpid());
  fclose(info);
}

static void explore(void) {
  if (is("search", "nurs:cpicnt") && is("use-call-paths", "false"))
    crash();
  usleep(1000 * atoi(option("stand-in-delay", "0")));
  while (!interrupted && (overruns() || access(option("stand-in-wait", "/"), F_OK) != 0))
    usleep(5000);
  for (int line = 0; told_to("flood") && line < 1 << 14; line++)
    fprintf(stderr, "%1023d\n", line);
  if (told_to("leave-children"))
    leave_children(50);
  if (told_to("share-memory")) {
    fill_memory(64);
    leave_children(7);
    sleep(1);
  }
  int tests = told_to("no-tests") ? 0 : write_tests();
  if (told_to("crash"))
    crash();
  if (told_to("eat-memory"))
    fill_memory(512);
  if (told_to("eat-memory") || told_to("hang"))
    hang();
  if (!told_to("exhaust") && !interrupted)
    fputs("KLEE: HaltTimer invoked\n", stderr);
  fprintf(stderr, "\nKLEE: done: generated tests = %d\n", tests);
}

int main(int argc, char **argv) {
  words = argv;
  word_count = argc;
  for (bitcode = 1; bitcode < argc && argv[bitcode][0] == '-'; bitcode++)
    check_option(argv[bitcode]);

  if (is("version", "true")) {
    printf("KLEE %s (stand-in)\n  Build revision: unknown\n\n  LLVM version %s\n",
           option("stand-in-version", "3.2"), is_klee_2() ? "11.0.0" : "14.0.6");
  } else if (is("help-hidden", "true")) {
    print_help();
  } else if (option("stand-in-bitcode", NULL)) {
    print_bitcode(option("stand-in-bitcode", NULL));
  } else {
    signal(SIGINT, told_to("in-query") ? on_interrupt_in_query : on_interrupt);
    signal(SIGTERM, on_interrupt);
    if (is("watchdog", "true"))
      fork_watchdog();
    start();
    explore();
  }
  return 0;
}
