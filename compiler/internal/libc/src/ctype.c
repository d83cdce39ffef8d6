// Classes of character, in the C locale.

#include <ctype.h>

static int within(int c, int first, int last) { return c >= first && c <= last; }

int isalnum(int c) { return within(c | 32, 'a', 'z') || within(c, '0', '9'); }

int isalpha(int c) { return within(c | 32, 'a', 'z'); }

int isblank(int c) { return c == ' ' || c == '\t'; }

int iscntrl(int c) { return within(c, 0, 31) || c == 127; }

int isdigit(int c) { return within(c, '0', '9'); }

int isgraph(int c) { return within(c, '!', '~'); }

int islower(int c) { return within(c, 'a', 'z'); }

int isprint(int c) { return within(c, ' ', '~'); }

int ispunct(int c) { return within(c, '!', '~') && !isalnum(c); }

int isspace(int c) { return c == ' ' || within(c, '\t', '\r'); }

int isupper(int c) { return within(c, 'A', 'Z'); }

int isxdigit(int c) { return within(c | 32, 'a', 'f') || within(c, '0', '9'); }

int tolower(int c) { return within(c, 'A', 'Z') ? c + 32 : c; }

int toupper(int c) { return within(c, 'a', 'z') ? c - 32 : c; }
