/* Gives AFL++ a program's arguments, two files and standard input as one stretch of bytes.
 *
 * The four sections are apart by SEPARATOR, and the arguments by zeros. input.rs reads the same. */

#define _GNU_SOURCE
#include <dirent.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define SEPARATOR "\xfe\xed\xfa\xce"
#define UNCOUNTED __attribute__((no_sanitize("coverage")))
enum { MOST_ARGUMENTS = 24, MOST_BYTES = 1 << 16 };

__AFL_FUZZ_INIT();

int __real_main(int argc, char **argv, char **envp);

static char *next, *end;

/* The start of the next section, or NULL if there is none. */
UNCOUNTED static char *section(size_t *size) {
  char *start = next;
  if (start) {
    char *stop = memmem(start, end - start, SEPARATOR, sizeof SEPARATOR - 1);
    *size = (stop ? stop : end) - start;
    next = stop ? stop + sizeof SEPARATOR - 1 : NULL;
  }
  return start;
}

UNCOUNTED static void make_file(const char *name) {
  size_t size;
  const char *bytes = section(&size);
  if (bytes) {
    int file = open(name, O_WRONLY | O_CREAT, 0644);
    (void)!write(file, bytes, size);
    close(file);
  }
}

UNCOUNTED static void empty_the_folder(void) {
  DIR *folder = opendir(".");
  for (struct dirent *entry; folder && (entry = readdir(folder));)
    if (entry->d_type != DT_DIR)
      unlink(entry->d_name);
  closedir(folder);
}

/* As in a replay. With /dev/null, grep would skip all its printing. */
UNCOUNTED static void print_into_a_pipe(void) {
  int ends[2];
  (void)!pipe(ends);
  fcntl(ends[1], F_SETPIPE_SZ, 1 << 20);
  dup2(ends[1], STDOUT_FILENO);
  dup2(ends[1], STDERR_FILENO);
}

UNCOUNTED int __wrap_main(int argc, char **own, char **envp) {
  static char words[MOST_BYTES + 1], *argv[MOST_ARGUMENTS + 2];
  __AFL_INIT();
  next = (char *)__AFL_FUZZ_TESTCASE_BUF;
  size_t size = __AFL_FUZZ_TESTCASE_LEN;
  end = next + (size < MOST_BYTES ? size : MOST_BYTES);

  const char *bytes = section(&size);
  memcpy(words, bytes, size);
  argv[0] = own[0];
  argc = 1;
  for (char *word = words; word < words + size && argc <= MOST_ARGUMENTS; word += strlen(word) + 1)
    argv[argc++] = word;
  empty_the_folder();
  print_into_a_pipe();
  make_file("A");
  make_file("B");
  int input = memfd_create("stdin", 0);
  if ((bytes = section(&size)))
    (void)!pwrite(input, bytes, size, 0);
  dup2(input, STDIN_FILENO);
  close(input);
  return __real_main(argc, argv, envp);
}
