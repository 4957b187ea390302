/* Renders the printf-style formats of logs, bookmarks and scopes. A format from a trace never reaches
 * printf() itself. */

#pragma once

#include "base/text/tl-cursor.h"

typedef enum
{
  TL_UTRACE_ARG_INTEGER = 1,
  TL_UTRACE_ARG_REAL,
  TL_UTRACE_ARG_TEXT
} TlUtraceArgKind;

typedef struct
{
  TlUtraceArgKind kind;
  gsize size; /* of an integer */
  guint64 integer;
  double real;
  char *text;
} TlUtraceArg;

/* Each returns the TlUtraceArgs that are whole. */
GArray *tl_utrace_args_from_packed (TlCursor bytes);
GArray *tl_utrace_args_from_cbor (TlCursor bytes);

/* A conversion with no argument left stays as it is written. */
char *tl_utrace_format (const char *format, const GArray *args);
