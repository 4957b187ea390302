/* The syntax of a log: its lines, and the arguments of a call. */

#pragma once

#include "base/text/tl-scan.h"

G_BEGIN_DECLS

#define TL_STRACE_MAX_ARGUMENTS 6

typedef enum
{
  TL_STRACE_FOREIGN, /* not strace's: the program's own output, or the table of -C */
  TL_STRACE_CALL,
  TL_STRACE_RESUMED,
  TL_STRACE_SIGNAL,
  TL_STRACE_EXIT,
  TL_STRACE_FRAME,
} TlStraceLineKind;

typedef enum
{
  TL_STRACE_NO_CLOCK,
  TL_STRACE_EPOCH,       /* -ttt */
  TL_STRACE_TIME_OF_DAY, /* -t, -tt */
  TL_STRACE_RELATIVE,    /* -r */
} TlStraceClock;

typedef struct
{
  TlStraceLineKind kind;
  guint32 pid; /* or 0 */
  TlStraceClock clock;
  gboolean has_fraction;
  gint64 time;
  TlCursor name; /* of the call */
  TlCursor rest;
} TlStraceLine;

/* Returns a line without its terminal escapes. The result may point into @scratch. */
TlCursor tl_strace_strip_colours (TlCursor text, GString *scratch);

TlStraceLine tl_strace_parse_line (TlCursor text);

typedef enum
{
  TL_STRACE_RETURNED,
  TL_STRACE_VANISHED,    /* it never returned */
  TL_STRACE_SUSPENDED,   /* a later line resumes it */
  TL_STRACE_INTERRUPTED, /* by other output, so the next line may go on with it */
} TlStraceEnding;

/* Cuts the end of a call's line off @rest, which leaves its arguments. @duration is -1 if it has none. */
TlStraceEnding tl_strace_parse_ending (TlCursor *rest, TlCursor *result, gint64 *duration);

/* Whether a line that has no line break after it ends in a way that shows it was not cut. */
gboolean tl_strace_line_is_whole (TlCursor text);

/* Leaves out their names. Missing arguments are empty. */
void tl_strace_split_arguments (TlCursor text, TlCursor arguments[TL_STRACE_MAX_ARGUMENTS]);

/* Reads a decimal or hex number at the start of @text, or inside the brackets there. */
gboolean tl_strace_parse_number (TlCursor text, gint64 *number);

/* What -y says that a descriptor refers to, still escaped. It is empty without -y. */
TlCursor tl_strace_get_target (TlCursor descriptor);

/* Moves past the string that @text starts with, and its quotes. */
void tl_strace_skip_string (TlCursor *text);

/* Undoes the escapes of a string, with or without its quotes. */
char *tl_strace_unescape (TlCursor text);

G_END_DECLS
