/* Folded stacks, as flame graph tools take them: a line is "root;caller;leaf 12". */

#include "config.h"

#include <glib/gi18n.h>

#include "readers/profiles/tl-profiles.h"
#include "readers/profiles/tl-stack-sums.h"
#include "readers/tl-named-code.h"

#define N_LINES_TO_RECOGNISE 20
#define MAX_DIGITS 19

static const TlAnomaly bad_line = { "bad-line", TL_SEVERITY_DAMAGE,
                                    N_ ("Lines were left out, because they do not end in a weight") };
static const TlAnomaly weighted_comment = {
  "weighted-comment", TL_SEVERITY_NOTE,
  N_ ("Lines that start with “# ” were taken for comments, though they end in a number")
};
static const TlAnomaly rounded = {
  "rounded-weight", TL_SEVERITY_ADVICE,
  N_ ("Weights with fractions were rounded. Scale them up to keep their precision")
};

typedef struct
{
  TlCursor stack;
  guint64 weight;
  gboolean is_rounded;
} Line;

static TlCursor
trim_end (TlCursor text)
{
  while (tl_cursor_skip_suffix (&text, " ") || tl_cursor_skip_suffix (&text, "\t"))
    continue;
  return text;
}

static gboolean
parse_line (TlCursor text, Line *line)
{
  guint64 fraction = 0;
  TlCursor number;
  guint n_digits;

  text = trim_end (text);
  if (!tl_cursor_split_last (&text, ' ', &number))
    return FALSE;

  n_digits = tl_cursor_scan_digits (&number, 10, &line->weight);
  if (tl_cursor_skip (&number, "."))
    fraction = tl_cursor_scan_fraction (&number, 1000000);

  line->stack = text;
  line->weight += fraction >= 500000;
  line->is_rounded = fraction != 0;
  return n_digits > 0 && n_digits <= MAX_DIGITS && !tl_cursor_more (&number);
}

/* A function's name may start with '#' too. */
static gboolean
is_comment (TlCursor text)
{
  TlCursor trimmed = trim_end (text);

  return !tl_cursor_more (&trimmed) || (tl_cursor_starts_with (text, "# ") && !tl_cursor_contains (text, ";"))
         || (tl_cursor_peek (text) == '#' && !parse_line (text, &(Line){ 0 }));
}

static void
add_line (TlNamedCode *code, GArray *addresses, Line line)
{
  g_array_set_size (addresses, 0);
  for (gboolean has_more = tl_cursor_more (&line.stack); has_more && addresses->len <= TL_MAX_FRAMES;)
    {
      TlCursor name = line.stack;
      guint32 address;

      has_more = tl_cursor_split_last (&line.stack, ';', &name);
      address = tl_named_code_get_address (code, TL_NO_MODULE, 0,
                                           &(TlSourceFrame){ tl_trace_intern_span (code->trace, name) }, 1);
      g_array_append_val (addresses, address);
    }

  tl_diagnostics_add (&code->trace->diagnostics, &rounded, line.is_rounded);
  tl_stack_sums_add (code->trace, 0, tl_trace_add_stack (code->trace, addresses), line.weight);
}

static gboolean
read_folded (TlReading *reading, GError **error)
{
  g_autoptr (GArray) addresses = g_array_new (FALSE, FALSE, sizeof (guint32));
  g_auto (TlFeed) feed = tl_feed_make (reading);
  TlTrace *trace = reading->trace;
  g_auto (TlNamedCode) code;
  Line line;

  tl_named_code_init (&code, trace);
  tl_stack_sums_begin (trace);
  tl_trace_add_row (trace, &tl_sample_events_table, &(TlSampleEvent){ "weight", .weight_per_sample = 1 });

  for (TlCursor text; tl_feed_take_line (&feed, &text);)
    {
      if (is_comment (text))
        {
          tl_diagnostics_add (&trace->diagnostics, &weighted_comment, parse_line (text, &line));
          continue;
        }

      tl_trace_get_event_count (trace, "Stack")->count++;
      if (parse_line (text, &line))
        add_line (&code, addresses, line);
      else
        tl_trace_report (trace, &bad_line);
      tl_reading_offer_snapshot (reading);
    }

  return tl_stack_sums_finish (&feed, error);
}

static gboolean
starts_as_json (TlCursor head)
{
  return tl_cursor_starts_with (head, "{\"") || tl_cursor_starts_with (head, "[{");
}

static gboolean
recognise (TlCursor head)
{
  gboolean is_whole = tl_cursor_left (&head) < TL_READER_HEAD_SIZE - strlen (TL_UTF8_BOM);
  guint n_lines = 0;
  Line line;

  /* JSON that is cut short can end in a number, and most lines of an strace log do. */
  if (memchr (head.at, '\0', tl_cursor_left (&head)) != NULL || starts_as_json (head))
    return FALSE;

  while (n_lines < N_LINES_TO_RECOGNISE && tl_cursor_more (&head))
    {
      gboolean has_end = tl_cursor_contains (head, "\n");
      TlCursor text = tl_cursor_split_line (&head);

      if (is_comment (text))
        continue;
      if (!has_end && (n_lines > 0 || !is_whole))
        break;
      if (!parse_line (text, &line) || tl_cursor_contains (line.stack, "\r")
          || tl_cursor_skip_suffix (&line.stack, " ="))
        return FALSE;
      n_lines++;
    }

  return n_lines > 0;
}

/* Much other text has lines that end in a number. */
static gboolean
is_sure (TlCursor head)
{
  return tl_cursor_contains (head, ";");
}

const TlReader tl_folded_reader = {
  .name = "folded",
  .recognise = recognise,
  .yields_in_folder = TRUE,
  .read = read_folded,
  .is_sure = is_sure,
  .may_start_late = TRUE,
};
