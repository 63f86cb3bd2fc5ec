/* The functions that an SV-COMP or Test-Comp task expects. A task's own definitions win. */

#include <stdint.h>
#include <stdlib.h>

#define SUPPLIED __attribute__((weak))

void klee_make_symbolic(void *object, size_t size, const char *name);
void klee_silent_exit(int status) __attribute__((noreturn));

static const char *kleetune_next_name;

/* `prepare` puts this before each call whose result is assigned, with the variable's name. */
void __kleetune_name(const char *name) { kleetune_next_name = name; }

static void kleetune_choose(void *value, size_t size, const char *function) {
  klee_make_symbolic(value, size, kleetune_next_name ? kleetune_next_name : function);
  kleetune_next_name = NULL;
}

#define NONDET(name, type)                                                                         \
  SUPPLIED type __VERIFIER_nondet_##name(void) {                                                   \
    type value;                                                                                    \
    kleetune_choose(&value, sizeof value, __func__);                                               \
    return value;                                                                                  \
  }

NONDET(char, char)
NONDET(uchar, unsigned char)
NONDET(unsigned_char, unsigned char)
NONDET(short, short)
NONDET(ushort, unsigned short)
NONDET(int, int)
NONDET(uint, unsigned)
NONDET(unsigned, unsigned)
NONDET(unsigned_int, unsigned)
NONDET(long, long)
NONDET(ulong, unsigned long)
NONDET(longlong, long long)
NONDET(ulonglong, unsigned long long)
NONDET(float, float)
NONDET(double, double)
NONDET(size_t, size_t)
NONDET(loff_t, int64_t)
NONDET(sector_t, uint64_t)
NONDET(pthread_t, unsigned long)
NONDET(u8, uint8_t)
NONDET(u16, uint16_t)
NONDET(u32, uint32_t)
NONDET(u64, uint64_t)
NONDET(pointer, void *)
NONDET(pchar, char *)
#ifdef __SIZEOF_INT128__
NONDET(int128, __int128)
NONDET(uint128, unsigned __int128)
#endif

/* As wide as an int, since tasks declare it with either type. */
SUPPLIED int __VERIFIER_nondet_bool(void) {
  unsigned char value;
  kleetune_choose(&value, sizeof value, __func__);
  return value != 0;
}

SUPPLIED void __VERIFIER_nondet_memory(void *memory, size_t size) {
  /* KLEE makes only whole objects symbolic. */
  char *bytes = malloc(size);
  kleetune_choose(bytes, size, __func__);
  __builtin_memcpy(memory, bytes, size);
  free(bytes);
}

SUPPLIED void __VERIFIER_assume(int condition) {
  if (!condition)
    klee_silent_exit(0);
}

SUPPLIED void assume_abort_if_not(int condition) { __VERIFIER_assume(condition); }

SUPPLIED void __VERIFIER_error(void) { abort(); }

SUPPLIED void reach_error(void) { abort(); }

SUPPLIED void __VERIFIER_assert(int condition) {
  if (!condition)
    abort();
}

SUPPLIED void __VERIFIER_atomic_begin(void) {}

SUPPLIED void __VERIFIER_atomic_end(void) {}
