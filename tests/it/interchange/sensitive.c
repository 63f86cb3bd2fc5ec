/* Takes a branch of its own for each thing that a test's run can differ in. */

#define _GNU_SOURCE
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static int seen;
#define NOTE(condition) if (condition) seen++
#define SAME(a, b) (strcmp((a) ?: "", b) == 0)

static void look_at_files(void) {
  struct stat file = {0};
  NOTE(lstat("A", &file));
  NOTE(S_ISLNK(file.st_mode) && access("A.lnk", R_OK) == 0);
  NOTE(S_ISDIR(file.st_mode));
  NOTE(file.st_mode == (S_IFREG | 0222));
  NOTE(file.st_nlink == 2 && S_ISREG(file.st_mode));
  NOTE(file.st_mtime == 1234);
  NOTE(stat("A", &file) == 0 && S_ISCHR(file.st_mode));
  /* Opened like any file, a terminal must not become the one that can hang the target up. */
  for (FILE *terminal = S_ISCHR(file.st_mode) ? fopen("A", "r") : NULL; terminal && getc(terminal) != EOF;)
    seen++;
  NOTE(stat("rules", &file) == 0 && file.st_size == 4 && file.st_mode & S_IXUSR);
  NOTE(stat("in/notes.txt", &file) == 0 && file.st_size == 0);
  NOTE(mkdir("made", 0) == 0);
}

static void look_at_streams(void) {
  struct stat in, out;
  fstat(0, &in), fstat(1, &out);
  NOTE(isatty(0));
  NOTE(S_ISFIFO(in.st_mode));
  NOTE(S_ISREG(in.st_mode));
  NOTE(isatty(1));
  NOTE(S_ISREG(out.st_mode) && out.st_size == 1024);
  NOTE(write(1, "printed", 7) < 0);
  for (int byte; (byte = getchar()) != EOF;)
    NOTE(byte == 0xff);
}

int main(int argc, char **argv) {
  NOTE(SAME(basename(argv[0]), "sensitive"));
  NOTE(SAME(getenv("MODE"), "a \"b\"\n") && SAME(getenv("TZ"), "UTC0") && !getenv("CARGO"));
  NOTE(time(NULL) / 86400 == 20257);
  NOTE(umask(0) == 0);
  NOTE(getenv("KTEST_FILE") && access(getenv("KTEST_FILE"), R_OK) == 0);
  look_at_files();
  look_at_streams();

  char *word = argv[1];
  NOTE(argc == 4 && SAME(word, "$(touch x)\n\"'\\\377") && !*argv[2] && SAME(argv[3], "\0017"));
  NOTE(SAME(word, "A1"));
  if (SAME(word, "quit"))
    _exit(3);
  if (SAME(word, "crash"))
    abort();
  if (SAME(word, "remove"))
    return chmod(argv[2], 0) + unlink(argv[2]) != 0;
  return 0;
}
