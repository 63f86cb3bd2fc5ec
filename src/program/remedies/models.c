/* Library functions as KLEE can afford them. `&`, `|` and `*` on conditions make one expression,
   where `&&`, `||` and `?:` would fork. */

typedef __SIZE_TYPE__ size_t;
typedef __WCHAR_TYPE__ wchar_t;

int klee_get_value_i32(int);
void klee_assume(__UINTPTR_TYPE__);

size_t fwrite(const void *items, size_t size, size_t count, void *stream) { return count; }
size_t fwrite_unlocked(const void *items, size_t size, size_t count, void *stream) { return count; }

int memcmp(const void *one, const void *other, size_t size) {
  const unsigned char *a = one, *b = other;
  int difference = 0, same = -1;
  for (size_t i = 0; i < size; i++) {
    difference |= same & (a[i] - b[i]);
    same &= -(a[i] == b[i]);
  }
  return difference;
}

int strcmp(const char *one, const char *other) {
  size_t length = 0;
  while ((one[length] != 0) & (other[length] != 0))
    length++;
  return memcmp(one, other, length + 1);
}

int tolower(int c) { return c + 32 * ((unsigned)c - 'A' < 26); }
int toupper(int c) { return c - 32 * ((unsigned)c - 'a' < 26); }

static int is_digit(char c) { return (unsigned char)(c - '0') < 10; }

long long strtoll(const char *text, char **end, int base) {
  const char *digits = text;
  unsigned long long value = 0;
  if (base == 0)
    base = 10;
  if (*text == '-')
    digits++;
  const char *next = digits;
  for (;; next++) {
    unsigned char letter = (*next | 32) - 'a';
    int decimal = is_digit(*next);
    int digit = (-decimal & (*next - '0')) | (-(decimal ^ 1) & (letter + 10));
    if (digit >= base)
      break;
    value = value * base + digit;
  }
  if (end)
    *end = (char *)(next == digits ? text : next);
  return digits == text ? value : -value;
}

long strtol(const char *text, char **end, int base) { return strtoll(text, end, base); }
unsigned long strtoul(const char *text, char **end, int base) { return strtoll(text, end, base); }
unsigned long long strtoull(const char *text, char **end, int base) { return strtoll(text, end, base); }
int atoi(const char *text) { return strtoll(text, 0, 10); }
long atol(const char *text) { return strtoll(text, 0, 10); }

/* KLEE has no symbolic floating-point numbers, so each digit becomes concrete here. */
double strtod(const char *text, char **end) {
  const char *next = text;
  double value = 0, scale = 1;
  int digits = 0, in_fraction = 0;
  if (*text == '-') {
    next++;
    scale = -1;
  }
  for (;; next++) {
    if (is_digit(*next)) {
      int digit = '0';
      if (*next != '0')
        digit = klee_get_value_i32(*next);
      klee_assume(*next == digit);
      value = value * 10 + (digit - '0');
      scale *= in_fraction ? 10 : 1;
      digits++;
    } else if (!in_fraction && *next == '.') {
      in_fraction = 1;
    } else {
      break;
    }
  }
  if (end)
    *end = (char *)(digits ? next : text);
  return value / scale;
}

double atof(const char *text) { return strtod(text, 0); }

size_t mbrtowc(wchar_t *wide, const char *text, size_t size, void *state) {
  if (!text)
    return 0;
  if (size == 0)
    return -2;
  if (wide)
    *wide = (unsigned char)*text;
  /* A symbolic result would make the caller's pointers symbolic. */
  if (*text == 0)
    return 0;
  return 1;
}
