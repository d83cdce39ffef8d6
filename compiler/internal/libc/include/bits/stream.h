#ifndef _BITS_STREAM_H
#define _BITS_STREAM_H
/* The library's own view of a FILE. */
struct _IO_FILE {
  int fd;   /* negative for a string, which is its own buffer */
  int mode; /* _IOFBF, _IOLBF or _IONBF */
  char *buffer;
  unsigned long size;
  unsigned long pending;   /* bytes waiting to be written */
  unsigned long next, end; /* the bytes read ahead */
  unsigned long total;     /* bytes put by the current call */
  _Bool due;               /* the current call has ended a line */
  _Bool eof, error, allocated;
  _Bool listed; /* among __open_files, which older links */
  struct _IO_FILE *older;
};

extern struct _IO_FILE *__open_files;

/* Every output function is some calls of __put and then one of __finish, which returns the number
   of bytes put, or EOF. */
void __put(struct _IO_FILE *, const char *, unsigned long);
int __finish(struct _IO_FILE *);
#endif
