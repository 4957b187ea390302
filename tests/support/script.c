/* tracelathe-script: turns lines on standard input into a .utrace on standard output. Each line is a letter,
 * a thread from 0, a time in nanoseconds and, for some, a name:
 *
 *   T names the thread     B and E begin and end a scope    R and r a region
 *   F and f a game frame   G and g a rendering frame        L logs an error
 *   P names the platform   O opens a file
 *
 * These ignore the time. "D" and "I" declare an event, an ordinary or an important one, by its name and its
 * fields. "V" logs any event, and "W" opens a scope with one, which "w" closes. The event's name is followed
 * by values that are numbers, =text or #hex. */

#include <stdio.h>

#include "tl-writer.h"

#define START 1000
#define ERROR_VERBOSITY 2

static void
log_event (TlWriter *writer, guint thread, const char *line)
{
  g_auto (GStrv) words = g_strsplit (line, " ", -1);
  TlValue values[16] = { 0 };

  for (guint i = 1; words[i] != NULL && i <= G_N_ELEMENTS (values); i++)
    {
      char *content = words[i] + 1;
      gsize size = strlen (content) / 2;

      for (gsize at = 0; *words[i] == '#' && at < size; at++)
        content[at] =
            (char) (g_ascii_xdigit_value (content[2 * at]) << 4 | g_ascii_xdigit_value (content[2 * at + 1]));

      if (g_ascii_isdigit (*words[i]))
        values[i - 1].number = g_ascii_strtoull (words[i], NULL, 10);
      else
        values[i - 1] = *words[i] == '#' ? TL_ARRAY (content, size) : TL_TEXT (content);
    }

  tl_writer_log_values (writer, thread, words[0], values);
}

static void
declare (TlWriter *writer, gboolean is_important, const char *line)
{
  g_auto (GStrv) parts = g_strsplit (line, " ", 2);

  tl_writer_declare (writer, parts[0], is_important, parts[1] != NULL ? parts[1] : "");
}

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
    case 'D':
    case 'I':
      declare (writer, letter == 'I', name);
      break;
    case 'W':
      tl_writer_enter (writer, thread);
      G_GNUC_FALLTHROUGH;
    case 'V':
      log_event (writer, thread, name);
      break;
    case 'w':
      tl_writer_leave (writer, thread);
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
  char line[4096];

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
