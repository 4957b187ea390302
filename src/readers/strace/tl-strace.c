/* Knows a log when it sees one, and reads the lines of its files. */

#include "readers/strace/tl-strace.h"

#include <glib/gi18n.h>

#include "base/system/tl-pages.h"
#include "readers/strace/tl-strace-line.h"
#include "readers/strace/tl-strace-log.h"
#include "readers/tl-feed.h"

static const TlAnomaly cut_line = { "truncated", TL_SEVERITY_DAMAGE,
                                    N_ ("A line is cut short, or longer than 64 MiB") };

static const TlRecordingHint hints[] = {
  { &tl_modules_table, N_ ("Record with “tracelathe-cli run” to get the callstack of each call.") },
  { NULL },
};

/* The process id at the end of a name such as "log.123" or "log.123.gz", or 0. @stem is what precedes it. */
static guint32
split_name (const char *name, TlCursor *stem)
{
  TlCursor suffix;
  guint64 pid;

  *stem = tl_cursor_for_text (name);
  tl_cursor_skip_suffix (stem, ".gz");
  return tl_cursor_split_last (stem, '.', &suffix) && tl_cursor_scan_digits (&suffix, 10, &pid) > 0
                 && !tl_cursor_more (&suffix) && pid <= G_MAXINT32
             ? pid
             : 0;
}

static void
add_line (TlStraceLog *log, TlTrace *trace, TlCursor text, GString *scratch)
{
  text = tl_strace_strip_colours (text, scratch);
  while (tl_cursor_skip_suffix (&text, " "))
    continue;
  if (text.failed && !tl_strace_line_is_whole (text))
    tl_trace_report (trace, &cut_line);
  else
    tl_strace_log_add_line (log, text);
}

static gboolean
read_file (TlStraceLog *log, TlReading *reading, GError **error)
{
  g_auto (TlFeed) feed = tl_feed_make (reading);
  g_autofree char *name = reading->file != NULL ? g_file_get_basename (reading->file) : NULL;
  g_autoptr (GString) scratch = g_string_new (NULL);
  TlCursor text;

  tl_strace_log_begin_file (log, reading->has_several ? split_name (name, &text) : 0);
  for (guint n_lines = 1; tl_feed_take_line (&feed, &text); n_lines++)
    {
      /* strace escapes its own carriage returns, so one that is left also ends a line. */
      for (const guint8 *end; (end = memchr (text.at, '\r', tl_cursor_left (&text))) != NULL;
           text.at = end + 1)
        add_line (log, reading->trace, (TlCursor){ text.at, end }, scratch);
      if (tl_cursor_more (&text))
        add_line (log, reading->trace, text, scratch);
      if ((n_lines % 1024 == 0 || !tl_cursor_more (&feed.unread)) && tl_reading_wants_snapshot (reading))
        {
          tl_strace_log_update_source (log);
          reading->publish (reading);
        }
    }
  return tl_feed_finish (&feed, error);
}

static gboolean
read_log (TlReading *reading, GError **error)
{
  g_autoptr (TlStraceLog) log = tl_strace_log_new (reading);

  reading->trace->source->platform = "Linux";
  reading->trace->source->hints = hints;
  reading->trace->source->timers_title = N_ ("System Calls");
  reading->trace->source->marks_title = N_ ("Signals");
  do
    if (!read_file (log, reading, error))
      return FALSE;
  while (reading->has_several && reading->advance (reading));
  tl_strace_log_finish (log);
  return tl_pages_check (error);
}

/* The program's own output may come first, and a first call may be longer than the head. */
static gboolean
recognise (TlCursor head)
{
  g_autoptr (GString) scratch = g_string_new (NULL);

  while (tl_cursor_more (&head))
    {
      TlCursor text = tl_strace_strip_colours (tl_cursor_split_line (&head), scratch), result;
      TlStraceEnding ending;
      TlStraceLine line;
      gint64 number;

      line = tl_strace_parse_line (text);
      if (line.kind == TL_STRACE_EXIT
          && (tl_cursor_starts_with (line.rest, "exited with")
              || tl_cursor_starts_with (line.rest, "killed by")))
        return TRUE;
      if (line.kind != TL_STRACE_CALL)
        continue;
      if (line.clock != TL_STRACE_NO_CLOCK
          || (tl_cursor_is (line.name, "execve")
              && (tl_cursor_peek (line.rest) == '"' || tl_cursor_starts_with (line.rest, "pathname=\""))))
        return TRUE;
      ending = tl_strace_parse_ending (&line.rest, &result, &number);
      if (ending == TL_STRACE_RETURNED
              ? tl_strace_parse_number (result, &number) && !tl_cursor_skip_suffix (&result, ";")
              : ending != TL_STRACE_INTERRUPTED)
        return TRUE;
    }
  return FALSE;
}

static gboolean
joins (const char *name, const char *other)
{
  TlCursor stem, other_stem;

  return split_name (name, &stem) != 0 && split_name (other, &other_stem) != 0
         && tl_cursor_left (&stem) == tl_cursor_left (&other_stem)
         && strncmp (name, other, tl_cursor_left (&stem)) == 0;
}

const TlReader tl_strace_reader = {
  .name = "strace",
  .recognise = recognise,
  .read = read_log,
  .joins = joins,
  .identity = TL_IDENTITY_NAME_AND_CONTENT,
  .may_start_late = TRUE,
};
