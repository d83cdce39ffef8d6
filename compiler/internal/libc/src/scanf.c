// The scanf family.

#include <bits/stream.h>
#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_NUMBER = 1100 };
typedef struct {
  FILE *f;
  long consumed;
  long width; // how many more characters the field may take
  char text[LONGEST_NUMBER + 1];
  int length;
} scanner;

static int peek(scanner *s) { return s->width ? ungetc(fgetc(s->f), s->f) : EOF; }

static int take(scanner *s) {
  s->consumed++;
  s->width--;
  return fgetc(s->f);
}

static void skip_spaces(scanner *s) {
  while (isspace(peek(s))) take(s);
}

// Adds the next character to the text if, in lower case, it is one of the first n in the set.
static int accept(scanner *s, const char *set, int n) {
  if (s->length == LONGEST_NUMBER || !memchr(set, tolower(peek(s)), n)) return 0;
  s->text[s->length++] = take(s);
  s->text[s->length] = 0;
  return 1;
}

static int accept_digits(scanner *s, int base) {
  int n = 0;
  while (accept(s, "0123456789abcdef", base)) n++;
  return n;
}

static int accept_word(scanner *s, const char *word) {
  while (*word && accept(s, word, 1)) word++;
  return !*word;
}

static void store(void *to, unsigned long x, int size) {
  if (to) memcpy(to, &x, size);
}

static int scan_integer(scanner *s, int base, void *to, int size) {
  accept(s, "+-", 2);
  int zero = accept(s, "0", 1);
  if (zero && (base == 0 || base == 16) && accept(s, "x", 1)) base = 16;
  if (base == 0) base = zero ? 8 : 10;
  if (!accept_digits(s, base) && !zero) return 0;
  store(to, strtoul(s->text, NULL, base), size);
  return 1;
}

static int scan_float(scanner *s, void *to, int size) {
  accept(s, "+-", 2);
  if (tolower(peek(s)) == 'i') {
    if (!accept_word(s, "inf")) return 0;
    accept_word(s, "inity");
  } else if (tolower(peek(s)) == 'n') {
    if (!accept_word(s, "nan")) return 0;
  } else {
    int digits = accept(s, "0", 1), base = digits && accept(s, "x", 1) ? 16 : 10;
    digits += accept_digits(s, base);
    if (accept(s, ".", 1)) digits += accept_digits(s, base);
    if (!digits) return 0;
    if (accept(s, base == 16 ? "p" : "e", 1)) {
      accept(s, "+-", 2);
      accept_digits(s, 10);
    }
  }
  if (to && size == sizeof(double)) *(double *)to = strtod(s->text, NULL);
  else if (to) *(float *)to = strtof(s->text, NULL);
  return 1;
}

// Reports whether c is in the set that lies between the brackets of a %[ conversion.
static int in_set(int c, const char *set, const char *end) {
  int negated = *set == '^', found = 0;
  for (const char *p = set + negated; p < end; p++) {
    int first = *p;
    if (p + 2 < end && p[1] == '-') p += 2;
    found |= first <= c && c <= *p;
  }
  return found != negated;
}

// Reads a %c, %s or %[ field, and moves *format to the conversion's last character.
static int scan_text(scanner *s, const char **format, char *to) {
  const char *set = *format + 1;
  int conversion = **format, c;
  if (conversion == '[') {
    const char *first = set + (*set == '^'), *end = *first ? strchr(first + 1, ']') : NULL;
    if (!end) return 0;
    *format = end;
  }
  long n = 0;
  for (; (c = peek(s)) != EOF; n++) {
    if (conversion == 's' ? isspace(c) : conversion == '[' && !in_set(c, set, *format)) break;
    take(s);
    if (to) to[n] = c;
  }
  if (to && n && conversion != 'c') to[n] = 0;
  return n > 0;
}

// Does the conversion that follows a percent sign, and counts it in *assigned if it stores a field.
static int convert(scanner *s, const char **format, va_list *args, int *assigned) {
  const char *p = *format;
  void *to = *p == '*' ? (p++, NULL) : va_arg(*args, void *);
  long width = 0;
  int size = sizeof(int), matched = 0;
  for (; isdigit(*p); p++) width = width * 10 + *p - '0';
  for (; *p == 'h'; p++) size /= 2;
  for (; *p && strchr("lzjt", *p); p++) size = sizeof(long);
  int c = tolower(*p);
  *format = p;
  if (c == 'n') return store(to, s->consumed, size), 1;
  if (c != 'c' && c != '[') skip_spaces(s);
  s->width = width ? width : c == 'c' ? 1 : -1;
  s->length = 0;
  switch (c) {
  case 'd': case 'u': matched = scan_integer(s, 10, to, size); break;
  case 'i': matched = scan_integer(s, 0, to, size); break;
  case 'o': matched = scan_integer(s, 8, to, size); break;
  case 'x': matched = scan_integer(s, 16, to, size); break;
  case 'p': matched = scan_integer(s, 16, to, sizeof(void *)); break;
  case 'a': case 'e': case 'f': case 'g': matched = scan_float(s, to, size); break;
  case 'c': case 's': case '[': matched = scan_text(s, format, to); break;
  }
  s->width = -1;
  *assigned += matched && to;
  return matched;
}

int vfscanf(FILE *f, const char *p, va_list args) {
  scanner s;
  s.f = f, s.consumed = 0, s.width = -1;
  int assigned = 0, matched = 1;
  for (; *p && matched; p++) {
    if (isspace(*p)) {
      skip_spaces(&s);
    } else if (*p == '%' && *++p != '%') {
      matched = convert(&s, &p, &args, &assigned);
      if (!matched) break;
    } else {
      if (*p == '%') skip_spaces(&s);
      if ((matched = peek(&s) == *p)) take(&s);
    }
  }
  return !matched && !assigned && peek(&s) == EOF ? EOF : assigned;
}

#define SCAN(f)                       \
  va_list args;                       \
  va_start(args, format);             \
  int n = vfscanf(f, format, args);   \
  va_end(args);                       \
  return n

int scanf(const char *format, ...) { SCAN(stdin); }

int fscanf(FILE *f, const char *format, ...) { SCAN(f); }

int sscanf(const char *s, const char *format, ...) {
  FILE f = {.fd = -1, .buffer = (char *)s, .end = strlen(s)};
  SCAN(&f);
}
