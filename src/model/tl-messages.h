/* Text with a time: bookmarks and log messages. Neither table is in time order. */

#pragma once

#include "model/tl-trace.h"

G_BEGIN_DECLS

typedef struct
{
  TlTime time;
  TlText text;
  guint32 thread;
  guint32 callstack;
  TlArguments arguments;
} TlMark;

/* The most severe comes first. */
typedef enum
{
  TL_LOG_SILENT,
  TL_LOG_FATAL,
  TL_LOG_ERROR,
  TL_LOG_WARNING,
  TL_LOG_DISPLAY,
  TL_LOG_PLAIN,
  TL_LOG_VERBOSE,
  TL_LOG_VERY_VERBOSE,
  TL_LOG_UNKNOWN
} TlLogLevel;

/* By level. The name of TL_LOG_UNKNOWN is NULL. */
extern const char *const tl_log_level_names[];

typedef struct
{
  TlTime time;
  TlText text;
  TlText file; /* these two are the statement that logged it */
  guint32 line;
  TlLogLevel level;
  TlName category;
  guint32 thread;
} TlLog;

/* A moment or a range that a user marked before the trace was packed. */
typedef struct
{
  TlTime start;
  TlTime end;
  TlText text;
} TlNote;

G_END_DECLS
