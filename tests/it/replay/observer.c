/* Checks what a replay gave it, and exits with the line of the first expectation that fails. */

#define _GNU_SOURCE
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define EXPECT(condition) if (!(condition)) return __LINE__
#define SAME(a, b) (strcmp((a) ?: "unset", b) == 0)

static int holds(int file, const char *bytes, size_t length) {
  char found[256];
  return read(file, found, sizeof found) == length && memcmp(found, bytes, length) == 0;
}

static int inputs(int argc, char **argv) {
  struct stat file;
  EXPECT(argc == 5 && SAME(argv[2], "--") && SAME(argv[3], "--help") && SAME(argv[4], "\xff;"));
  EXPECT(holds(open("A", O_RDONLY), "aa", 2) && holds(open("B", O_RDONLY), "bb", 2));
  EXPECT(stat("A", &file) == 0 && file.st_mode == (S_IFREG | 0666) && file.st_mtime == 1234);
  EXPECT(holds(0, "ii", 2));
  EXPECT(fstat(1, &file) == 0 && file.st_mode == (S_IFREG | 0644) && file.st_size == 1024);
  return 0;
}

static int surroundings(char **argv) {
  EXPECT(SAME(argv[0], "/kleetune/bin/target"));
  EXPECT(SAME(getenv("TZ"), "UTC0") && SAME(getenv("LC_ALL"), "C"));
  EXPECT(SAME(getenv("MINE"), "a=b") && !getenv("SECRET"));
  EXPECT(umask(0) == 0 && holds(0, "", 0));

  char date[32];
  struct timeval reading;
  strftime(date, sizeof date, "%F %R", localtime(&(time_t){time(NULL)}));
  EXPECT(SAME(date, "2025-06-18 12:00"));
  EXPECT(gettimeofday(&reading, NULL) == 0 && reading.tv_sec == time(NULL));
  while (time(NULL) == reading.tv_sec) {
  }

  char pattern[] = "/tmp/observerXXXXXX";
  EXPECT(mkstemp(pattern) >= 0 && access(pattern + 5, F_OK) == 0 && tmpfile());

  /* The test before this one did all of the following too. */
  EXPECT(holds(open("rules", O_RDONLY), "mine", 4) && truncate("rules", 0) == 0);
  EXPECT(mkdir("locked", 0700) == 0 && fchmod(creat("locked/file", 0600), 0) == 0);
  EXPECT(utimes("locked/file", NULL) == 0 && chown("locked", getuid(), -1) == 0);
  EXPECT(chmod("locked", 0) == 0 && chmod(".", 0500) == 0);

  int status, child = fork();
  if (child == 0)
    pause();
  EXPECT(kill(child, SIGTERM) == 0 && wait(&status) == child && WTERMSIG(status) == SIGTERM);
  return 0;
}

int main(int argc, char **argv) {
  static const char only_x[] = "KTEST\0\0\0\3\0\0\0\1\0\0\0\7harness\0\0\0\0\0\0\0\0"
                               "\0\0\0\1\0\0\0\1x\0\0\0\00242";
  struct stat file;
  if (SAME(argv[1], "inputs"))
    return inputs(argc, argv);
  if (SAME(argv[1], "surroundings"))
    return surroundings(argv);
  if (SAME(argv[1], "harness"))
    return !holds(open(getenv("KTEST_FILE"), O_RDONLY), only_x, sizeof only_x - 1);
  if (SAME(argv[1], "pipe"))
    return fstat(0, &file) || !S_ISFIFO(file.st_mode) || !holds(0, "ii", 2);
  if (SAME(argv[1], "terminal"))
    return !isatty(0);
  if (SAME(argv[1], "link"))
    return lstat("A", &file) || !S_ISLNK(file.st_mode) || !holds(open("A", O_RDONLY), "a", 1);
  return stat("A", &file) || !S_ISDIR(file.st_mode);
}
