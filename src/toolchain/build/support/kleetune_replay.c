/* What klee.h declares, for a native run of the test that KTEST_FILE names.
   KLEE's libkleeRuntest lacks much of it, and would have to travel with the binary. */

#include <errno.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SUPPLIED __attribute__((weak))

/* The test cannot go on, as when KLEE halted before the path asked for this object. */
static void give_up(const char *reason) {
  fprintf(stderr, "KLEE_RUN_TEST_ERROR: %s\n", reason);
  exit(1);
}

static FILE *test;
static uint32_t objects_left;

static void read_bytes(void *bytes, size_t size) {
  if (fread(bytes, 1, size, test) != size)
    give_up("the test is cut short");
}

static uint32_t read_number(void) {
  unsigned char bytes[4];
  read_bytes(bytes, sizeof bytes);
  return (uint32_t)bytes[0] << 24 | bytes[1] << 16 | bytes[2] << 8 | bytes[3];
}

static void skip(uint32_t size) { fseek(test, size, SEEK_CUR); }

/* Before the harness can change its folder or its variables. */
__attribute__((constructor(101))) static void open_test(void) {
  const char *path = getenv("KTEST_FILE");
  if (!path || !(test = fopen(path, "rbe")))
    return;
  skip(strlen("KTEST"));
  uint32_t version = read_number();
  for (uint32_t arguments = read_number(); arguments > 0; arguments--)
    skip(read_number());
  if (version >= 2)
    skip(2 * sizeof(uint32_t));
  objects_left = read_number();
}

/* By position, as an object that is made symbolic twice has only its last name in the test. */
SUPPLIED void klee_make_symbolic(void *object, size_t size, const char *name) {
  if (!test)
    give_up("KTEST_FILE names no test");
  if (objects_left == 0)
    give_up("the test has no further object");
  objects_left--;
  skip(read_number());
  if (read_number() != size)
    give_up("the test's next object has another size");
  read_bytes(object, size);
}

SUPPLIED void klee_assume(uintptr_t condition) {
  if (!condition)
    give_up("the test breaks an assumption");
}

SUPPLIED int klee_int(const char *name) {
  int value;
  klee_make_symbolic(&value, sizeof value, name);
  return value;
}

/* KLEE makes no object for a range of one value. */
SUPPLIED int klee_range(int begin, int end, const char *name) {
  int value = begin + 1 == end ? begin : klee_int(name);
  klee_assume(begin <= value && value < end);
  return value;
}

SUPPLIED uintptr_t klee_choose(uintptr_t count) {
  uintptr_t value;
  klee_make_symbolic(&value, sizeof value, "klee_choose");
  klee_assume(value < count);
  return value;
}

SUPPLIED void klee_silent_exit(int status) { exit(status); }

SUPPLIED void klee_abort(void) { abort(); }

SUPPLIED void klee_report_error(const char *file, int line, const char *message, const char *kind) {
  fprintf(stderr, "%s:%d: %s\n", file, line, message);
  abort();
}

SUPPLIED unsigned klee_is_replay(void) { return 1; }
SUPPLIED unsigned klee_is_symbolic(uintptr_t value) { return 0; }

SUPPLIED float klee_get_valuef(float value) { return value; }
SUPPLIED double klee_get_valued(double value) { return value; }
SUPPLIED long klee_get_valuel(long value) { return value; }
SUPPLIED long long klee_get_valuell(long long value) { return value; }
SUPPLIED int32_t klee_get_value_i32(int32_t value) { return value; }
SUPPLIED int64_t klee_get_value_i64(int64_t value) { return value; }

/* Only KLEE knows the size of every object. */
SUPPLIED size_t klee_get_obj_size(void *object) { return 0; }
SUPPLIED int klee_get_errno(void) { return errno; }

/* These steer KLEE or print its state, and mean nothing to a native run. */
SUPPLIED void klee_check_memory_access(const void *address, size_t size) {}
SUPPLIED void klee_close_merge(void) {}
SUPPLIED void klee_define_fixed_object(void *address, size_t size) {}
SUPPLIED void klee_mark_global(void *object) {}
SUPPLIED void klee_open_merge(void) {}
SUPPLIED void klee_posix_prefer_cex(void *object, uintptr_t condition) {}
SUPPLIED void klee_prefer_cex(void *object, uintptr_t condition) {}
SUPPLIED void klee_print_expr(const char *message, ...) {}
SUPPLIED void klee_print_range(const char *name, int value) {}
SUPPLIED void klee_set_forking(unsigned enable) {}
SUPPLIED void klee_stack_trace(void) {}
SUPPLIED void klee_warning(const char *message) {}
SUPPLIED void klee_warning_once(const char *message) {}
