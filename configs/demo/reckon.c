/* reckon: a calculator for whole numbers, sizes and times, and the target of `kleetune demo`.
 *
 *   reckon -s '3G / 7'          438.8M
 *   reckon -t 90m '*3'          1h30m, then 4h30m
 *
 * It has one bug, left for the demo to find: `%` does not check its divisor as `/` does, so
 * `reckon 1%0` dies by SIGFPE.
 */
#include <stdint.h>
#include <string.h>
#include <unistd.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define LARGEST INT64_C(0xffffffffffff)
#define DEEPEST 16

typedef int64_t number;

static const char usage[] = "Usage: reckon [OPTION]... [EXPRESSION]...\n"
                            "Works out each EXPRESSION, or each line of standard input.\n"
                            "\n"
                            "  -b BASE  print in this base, from 2 to 36\n"
                            "  -x       print in hexadecimal\n"
                            "  -g       group the digits\n"
                            "  -w NUM   pad to this width\n"
                            "  -r       print Roman numerals\n"
                            "  -s       print sizes, as 1.5K\n"
                            "  -t       print times, as 1h30m\n"
                            "  -k       keep going after an error\n"
                            "  -q       print nothing; exit with 1 if the last value is 0\n"
                            "  -h       print this help\n";

static struct {
  enum { DIGITS, ROMAN, SIZE, TIME } style;
  int base, width, groups, keeps_going, is_quiet;
} options = {DIGITS, 10, 0, 0, 0, 0};

/* ---- Printing ---- */

static char line[128];
static int line_length;

static void put(char letter) {
  if (line_length < (int)sizeof line) line[line_length++] = letter;
}

static void put_text(const char *text) {
  while (*text) put(*text++);
}

static void end_line(int descriptor) {
  put('\n');
  if (write(descriptor, line, line_length) < 0) options.is_quiet = 1;
  line_length = 0;
}

static void put_digits(number value, int base, int group) {
  char digits[64];
  int count = 0;
  do {
    int digit = value % base;
    digits[count++] = digit < 10 ? '0' + digit : 'a' + digit - 10;
    value /= base;
  } while (value > 0);
  for (int pad = count; pad < options.width; pad++) put(base == 10 ? ' ' : '0');
  while (count-- > 0) {
    put(digits[count]);
    if (group && count > 0 && count % group == 0) put(base == 10 ? ',' : '_');
  }
}

static void put_roman(number value) {
  static const struct { int value; const char *text; } numerals[] = {
      {1000, "M"}, {900, "CM"}, {500, "D"}, {400, "CD"}, {100, "C"}, {90, "XC"}, {50, "L"},
      {40, "XL"},  {10, "X"},   {9, "IX"},  {5, "V"},    {4, "IV"},  {1, "I"}};
  if (value == 0) {
    put_text("nulla");
  } else if (value > 3999) {
    put_digits(value, 10, 0);
  } else {
    for (unsigned i = 0; i < COUNT(numerals); i++)
      for (; value >= numerals[i].value; value -= numerals[i].value) put_text(numerals[i].text);
  }
}

static void put_size(number value) {
  int shift = value >> 40 ? 40 : value >> 30 ? 30 : value >> 20 ? 20 : value >> 10 ? 10 : 0;
  number tenths = (value * 10 >> shift) - (value >> shift) * 10;
  put_digits(value >> shift, 10, 0);
  if (tenths > 0) {
    put('.');
    put('0' + tenths);
  }
  if (shift > 0) put(" KMGT"[shift / 10]);
}

static void put_time(number value) {
  static const int seconds[] = {604800, 86400, 3600, 60, 1};
  if (value == 0) put_text("0s");
  for (unsigned i = 0; i < COUNT(seconds); i++) {
    if (value < seconds[i]) continue;
    put_digits(value / seconds[i], 10, 0);
    put("wdhms"[i]);
    value %= seconds[i];
  }
}

static void print(number value) {
  if (value < 0) {
    put('-');
    value = -value;
  }
  switch (options.style) {
  case ROMAN: put_roman(value); break;
  case SIZE: put_size(value); break;
  case TIME: put_time(value); break;
  case DIGITS:
    if (options.base == 16) put_text("0x");
    if (options.base == 2) put_text("0b");
    put_digits(value, options.base, !options.groups ? 0 : options.base == 10 ? 3 : 4);
  }
  end_line(STDOUT_FILENO);
}

/* ---- Arithmetic. After an error every value is 0, and only the first error is told. ---- */

static const char *error;

static number fail(const char *why) {
  if (!error) error = why;
  return 0;
}

static number checked(number value) {
  return value > LARGEST || value < -LARGEST ? fail("the number is too large") : value;
}

static number multiply(number a, number b) {
  number product;
  return __builtin_mul_overflow(a, b, &product) ? fail("the number is too large") : checked(product);
}

static number power(number base, number exponent) {
  number result = 1;
  if (exponent < 0) return fail("the exponent is negative");
  if (base == 0 || base == 1) return exponent == 0 ? 1 : base;
  if (base == -1) return exponent & 1 ? -1 : 1;
  while (exponent-- > 0 && !error) result = multiply(result, base);
  return result;
}

static number factorial(number value) {
  number result = 1;
  if (value < 0) return fail("a negative number has no factorial");
  for (number factor = 2; factor <= value && !error; factor++) result = multiply(result, factor);
  return result;
}

static number shift(number value, number places) {
  if (places < -48 || places > 48) return fail("the shift is too far");
  return places < 0 ? value >> -places : multiply(value, INT64_C(1) << places);
}

/* An operator of two letters goes by one: L is <<, R is >>, l is <=, g is >=, A is &&, O is ||. */
static number apply(char operator, number a, number b) {
  if (error) return 0;
  switch (operator) {
  case '+': return checked(a + b);
  case '-': return checked(a - b);
  case '*': return multiply(a, b);
  case '/': return b == 0 ? fail("division by zero") : a / b;
  case '%': return a % b;
  case '^': return power(a, b);
  case '&': return a & b;
  case '|': return a | b;
  case 'L': return shift(a, b);
  case 'R': return shift(a, -b);
  case '<': return a < b;
  case '>': return a > b;
  case 'l': return a <= b;
  case 'g': return a >= b;
  case '=': return a == b;
  case '!': return a != b;
  case 'A': return a && b;
  default: return a || b;
  }
}

static number call(const char *name, number a, number b, int count) {
  if (count == 1 && !strcmp(name, "abs")) return a < 0 ? -a : a;
  if (count == 1 && !strcmp(name, "lg")) {
    number bits = -1;
    for (; a > 0; a >>= 1) bits++;
    return bits < 0 ? fail("lg needs a positive number") : bits;
  }
  if (count == 2 && !strcmp(name, "min")) return a < b ? a : b;
  if (count == 2 && !strcmp(name, "max")) return a > b ? a : b;
  return fail("there is no such function");
}

/* ---- Parsing, by precedence climbing ---- */

static const char *start, *at;
static int depth;
static number variables[26], last;
static uint32_t assigned;

static number expression(void);

static int is_digit(char letter) { return letter >= '0' && letter <= '9'; }
static int is_lower(char letter) { return letter >= 'a' && letter <= 'z'; }

static char peek(void) {
  while (*at == ' ' || *at == '\t' || *at == '\r') at++;
  return *at == '#' ? 0 : *at;
}

static int take(char letter) {
  if (peek() != letter) return 0;
  at++;
  return 1;
}

static number digits(int base) {
  number value = 0;
  const char *first = at;
  for (;; at++) {
    int digit = is_digit(*at) ? *at - '0' : *at >= 'a' && *at <= 'f' ? *at - 'a' + 10 : base;
    if (*at == '_' && at > first) continue;
    if (digit >= base) return at == first ? fail("a digit is missing") : value;
    value = checked(value * base + digit);
  }
}

static number unit(void) {
  switch (*at++) {
  case 'K': return INT64_C(1) << 10;
  case 'M': return INT64_C(1) << 20;
  case 'G': return INT64_C(1) << 30;
  case 'T': return INT64_C(1) << 40;
  case 's': return 1;
  case 'm': return 60;
  case 'h': return 3600;
  case 'd': return 86400;
  case 'w': return 604800;
  default: at--; return 0;
  }
}

static number literal(void) {
  number total = 0;
  if (at[0] == '0' && (at[1] == 'x' || at[1] == 'o' || at[1] == 'b')) {
    at += 2;
    return digits(at[-1] == 'x' ? 16 : at[-1] == 'o' ? 8 : 2);
  }
  for (;;) {
    number value = digits(10), scale = unit();
    total = checked(total + (scale ? multiply(value, scale) : value));
    if (!scale || !is_digit(*at)) return total;
  }
}

static number character(void) {
  char letter = *at;
  if (letter == '\\') letter = *++at == 'n' ? '\n' : *at == 't' ? '\t' : *at;
  if (!*at || at[1] != '\'') return fail("a quote is missing");
  at += 2;
  return (unsigned char)letter;
}

static number name(void) {
  char word[4] = "";
  unsigned length = 0;
  while (is_lower(*at)) {
    if (length == sizeof word - 1) return fail("the name is too long");
    word[length++] = *at++;
  }
  if (take('(')) {
    number a = expression();
    int count = 1 + take(',');
    number b = count == 2 ? expression() : 0;
    return take(')') ? call(word, a, b, count) : fail("a ) is missing");
  }
  if (length > 1) return fail("a variable is one letter");
  int index = word[0] - 'a';
  if (peek() == '=' && at[1] != '=') {
    at++;
    variables[index] = expression();
    assigned |= UINT32_C(1) << index;
  }
  return assigned >> index & 1 ? variables[index] : fail("the variable has no value");
}

/* As on a desk calculator, `*3` goes on from the last value. */
static int goes_on(void) { return at == start && (*at == '*' || *at == '/' || *at == '%'); }

static number operand(void) {
  number value;
  if (++depth > DEEPEST) value = fail("the expression is nested too deeply");
  else if (is_digit(peek())) value = literal();
  else if (is_lower(*at)) value = name();
  else if (take('\'')) value = character();
  else if (goes_on() || take('_')) value = last;
  else if (take('-')) value = -operand();
  else if (take('+')) value = operand();
  else if (take('~')) value = ~operand();
  else if (take('!')) value = !operand();
  else if (take('(')) {
    value = expression();
    if (!take(')')) fail("a ) is missing");
  } else if (peek()) value = fail("this is no number");
  else value = fail("a number is missing");
  depth--;
  while (!error && peek() == '!' && at[1] != '=') {
    at++;
    value = factorial(value);
  }
  return value;
}

/* The precedence of the operator that comes next, or 0. */
static int next_operator(char *operator, int *length) {
  char first = peek(), second = first ? at[1] : 0;
  *operator = first;
  *length = 1;
  switch (first) {
  case '^': return 9;
  case '*': case '/': case '%': return 8;
  case '+': case '-': return 7;
  case '<': case '>':
    if (second != first && second != '=') return 5;
    *length = 2;
    *operator = second == '=' ? (first == '<' ? 'l' : 'g') : (first == '<' ? 'L' : 'R');
    return second == '=' ? 5 : 6;
  case '=': case '!':
    *length = 2;
    return second == '=' ? 5 : 0;
  case '&': case '|':
    if (second != first) return first == '&' ? 4 : 3;
    *length = 2;
    *operator = first == '&' ? 'A' : 'O';
    return first == '&' ? 2 : 1;
  default: return 0;
  }
}

static number binary(int least) {
  number value = operand();
  char operator;
  int length, precedence;
  while (!error && (precedence = next_operator(&operator, &length)) >= least) {
    at += length;
    value = apply(operator, value, binary(precedence + 1));
  }
  return value;
}

static number expression(void) {
  number condition = binary(1);
  if (error || !take('?')) return condition;
  number chosen = expression();
  if (!take(':')) return fail("a : is missing");
  number other = expression();
  return condition ? chosen : other;
}

/* ---- The command ---- */

static int failures;

static void complain(const char *why) {
  put_text("reckon: ");
  put_text(why);
  end_line(STDERR_FILENO);
  failures++;
}

static void work_out(const char *text) {
  start = at = text;
  error = NULL;
  while (peek() && (!failures || options.keeps_going)) {
    number value = expression();
    if (!error && peek() && !take(';')) fail("there is more after the expression");
    if (error) {
      complain(error);
      return;
    }
    last = value;
    if (!options.is_quiet) print(value);
  }
}

static void work_out_input(void) {
  char text[256], letter;
  unsigned length = 0;
  while (read(STDIN_FILENO, &letter, 1) == 1) {
    if (letter == '\n') {
      text[length] = 0;
      work_out(text);
      length = 0;
    } else if (length < sizeof text - 1) {
      text[length++] = letter;
    }
  }
  text[length] = 0;
  work_out(text);
}

static int option_value(const char *text, int least, int most) {
  at = text ? text : "";
  number value = digits(10);
  if (error || *at || value < least || value > most) complain("an option's value is out of range");
  return value;
}

int main(int count, char **words) {
  int next = 1;
  for (; next < count && words[next][0] == '-' && !failures; next++) {
    const char *word = words[next];
    if (word[1] == '-' && !word[2]) {
      next++;
      break;
    }
    if (!is_lower(word[1])) break;
    while (*++word && !failures) {
      if (*word == 'b' || *word == 'w') {
        const char *value = word[1] ? word + 1 : words[++next];
        if (*word == 'b') options.base = option_value(value, 2, 36);
        else options.width = option_value(value, 0, 64);
        break;
      }
      switch (*word) {
      case 'x': options.base = 16; break;
      case 'g': options.groups = 1; break;
      case 'r': options.style = ROMAN; break;
      case 's': options.style = SIZE; break;
      case 't': options.style = TIME; break;
      case 'k': options.keeps_going = 1; break;
      case 'q': options.is_quiet = 1; break;
      case 'h': return write(STDOUT_FILENO, usage, sizeof usage - 1) < 0;
      default: complain("there is no such option; -h lists them");
      }
    }
  }
  if (failures) return 2;
  if (next >= count) work_out_input();
  for (; next < count; next++) work_out(words[next]);
  return failures ? 2 : options.is_quiet && last == 0;
}
