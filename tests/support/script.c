/* tracelathe-script: turns lines on standard input into a .utrace on standard output. Each line is a letter,
 * a thread from 0, a time in nanoseconds and, for some, a name:
 *
 *   T names the thread     B and E begin and end a scope    R and r a region
 *   F and f a game frame   G and g a rendering frame        L logs an error
 *   P names the platform   O opens a file */

#include <stdio.h>

#include "tl-writer.h"

#define START 1000
#define ERROR_VERBOSITY 2

static void
obey (TlWriter *writer, char letter, guint thread, guint64 time, const char *name)
{
  switch (letter)
    {
    case 'T':
      tl_writer_log (writer, thread, "$Trace.ThreadInfo", { thread }, { 0 }, TL_TEXT (name));
      break;
    case 'B':
      tl_writer_begin_scope (writer, thread, time, name);
      break;
    case 'E':
      tl_writer_end_scope (writer, thread, time);
      break;
    case 'R':
    case 'r':
      tl_writer_log (writer, thread, letter == 'R' ? "Misc.RegionBegin" : "Misc.RegionEnd", { time },
                     TL_TEXT (name));
      break;
    case 'F':
    case 'G':
    case 'f':
    case 'g':
      tl_writer_log (writer, thread, g_ascii_isupper (letter) ? "Misc.BeginFrame" : "Misc.EndFrame", { time },
                     { g_ascii_tolower (letter) == 'g' });
      break;
    case 'L':
      tl_writer_log (writer, thread, "Logging.LogMessageSpec", { time }, { 1 }, { ERROR_VERBOSITY },
                     TL_TEXT (name));
      tl_writer_log (writer, thread, "Logging.LogMessage", { time }, { time }, TL_ARRAY ("", 1));
      break;
    case 'P':
      tl_writer_log (writer, thread, "Diagnostics.Session2", TL_TEXT (name), TL_TEXT ("Script"));
      break;
    case 'O':
      tl_writer_log (writer, thread, "PlatformFile.BeginOpen", { time }, TL_TEXT (name));
      tl_writer_log (writer, thread, "PlatformFile.EndOpen", { time + 1 }, { time });
      break;
    default:
      g_error ("No line starts with “%c”", letter);
    }
}

int
main (void)
{
  TlWriter *writer = tl_writer_new (START);
  g_autoptr (GBytes) trace = NULL;
  char line[256];

  tl_writer_log (writer, TL_FIRST_THREAD, "Logging.LogCategory", { 1 }, TL_TEXT ("LogScript"));
  while (fgets (line, sizeof line, stdin) != NULL)
    {
      char *rest;
      guint64 thread = g_ascii_strtoull (line + 1, &rest, 10);
      guint64 time = g_ascii_strtoull (rest, &rest, 10);

      obey (writer, line[0], TL_FIRST_THREAD + thread, START + time, g_strstrip (rest));
    }
  trace = tl_writer_free_to_bytes (writer);
  return fwrite (g_bytes_get_data (trace, NULL), g_bytes_get_size (trace), 1, stdout) == 1 ? 0 : 1;
}
