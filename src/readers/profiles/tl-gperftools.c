/* gperftools' CPU profiles: stacks of machine words, and then the text of /proc/self/maps. */

#include "config.h"

#include <glib/gi18n.h>

#include "base/text/tl-text.h"
#include "model/tl-address-space.h"
#include "readers/profiles/tl-profiles.h"
#include "readers/profiles/tl-stack-sums.h"
#include "readers/tl-named-code.h"

#define HEADER_WORDS 5
#define LONGEST_PERIOD_US 10000000
#define DEEPEST_STACK 65536

enum
{
  EVENT_SAMPLES,
  EVENT_CPU
};

static const TlAnomaly no_end = {
  "truncated", TL_SEVERITY_DAMAGE,
  N_ ("The profile is cut short or damaged before its list of modules, so its addresses get no names")
};

/* Returns 0 if @head is no such profile. */
static gsize
find_word_size (TlCursor head)
{
  for (gsize size = 8; size >= 4; size /= 2)
    {
      TlCursor header = head;
      guint64 words[HEADER_WORDS];

      for (guint i = 0; i < HEADER_WORDS; i++)
        words[i] = tl_cursor_uint (&header, size);
      if (!header.failed && words[0] == 0 && words[1] == 3 && words[2] == 0 && words[3] > 0
          && words[3] <= LONGEST_PERIOD_US)
        return size;
    }

  return 0;
}

/* Appends each record's count, depth and addresses to @words. Returns whether the records have their end. */
static gboolean
read_records (TlFeed *feed, gsize size, TlVector *words)
{
  while (tl_feed_need (feed, 3 * size))
    {
      guint64 count = tl_cursor_uint (&feed->unread, size), depth = tl_cursor_uint (&feed->unread, size);

      if (depth > DEEPEST_STACK || !tl_feed_need (feed, depth * size))
        return FALSE;
      if (count == 0)
        return depth == 1 && tl_cursor_uint (&feed->unread, size) == 0;

      *tl_vector_add (words, guint64) = count;
      *tl_vector_add (words, guint64) = depth;
      while (depth-- > 0)
        *tl_vector_add (words, guint64) = tl_cursor_uint (&feed->unread, size);
    }

  return FALSE;
}

static TlCursor
take_column (TlCursor *line)
{
  TlCursor column = tl_cursor_split_at (line, ' ');

  tl_cursor_skip_spaces (line);
  return column;
}

static guint64
parse_hex (TlCursor text)
{
  guint64 value;

  tl_cursor_scan_digits (&text, 16, &value);
  return value;
}

/* Returns the address space. */
static guint32
read_maps (TlFeed *feed)
{
  TlTrace *trace = feed->reading->trace;
  g_auto (TlIdMap) modules = { 0 };
  const char *build = "$build";
  guint32 space = 0;

  for (TlCursor line; tl_feed_take_line (feed, &line);)
    {
      TlCursor range, rights;
      guint64 start, end, offset;
      const char *path;

      tl_cursor_skip_spaces (&line);
      if (tl_cursor_skip (&line, "build="))
        {
          build = tl_trace_intern_span (trace, line);
          continue;
        }

      range = take_column (&line);
      rights = take_column (&line);
      offset = parse_hex (take_column (&line));
      start = parse_hex (tl_cursor_split_at (&range, '-'));
      end = parse_hex (range);
      take_column (&line);
      take_column (&line);
      if (!tl_cursor_contains (rights, "x") || !tl_cursor_more (&line) || end <= start)
        continue;

      path = tl_cursor_is (line, "$build") ? build : tl_trace_intern_span (trace, line);
      if (tl_id_map_lookup (&modules, (guintptr) path) == 0)
        tl_id_map_insert (
            &modules, (guintptr) path,
            1
                + tl_trace_add_module (trace, &(TlModule){ path, start, end - start, TL_IMAGE_ELF,
                                                           .offsets = TL_OFFSETS_IN_FILE }));
      space = tl_trace_map (trace, &(TlMapping){ start, end - start, offset,
                                                 tl_id_map_lookup (&modules, (guintptr) path) - 1, space });
    }

  return space;
}

static void
add_samples (TlTrace *trace, const TlVector *words, guint32 space, guint64 period)
{
  g_autoptr (GArray) addresses = g_array_new (FALSE, FALSE, sizeof (guint32));

  for (guint32 next = 0; next < words->len;)
    {
      guint64 count = *tl_vector_row (words, guint64, next++);
      guint32 stack;

      g_array_set_size (addresses, *tl_vector_row (words, guint64, next++));
      for (guint i = 0; i < addresses->len; i++)
        g_array_index (addresses, guint32, i) =
            tl_trace_intern_address (trace, space, 0, *tl_vector_row (words, guint64, next++), i > 0);

      stack = tl_trace_add_stack (trace, addresses);
      tl_stack_sums_add (trace, EVENT_SAMPLES, stack, count);
      tl_stack_sums_add (trace, EVENT_CPU, stack, MIN (count, G_MAXUINT64 / period) * period);
      tl_trace_get_event_count (trace, "Sample")->count++;
    }
}

/* Its events are those that pprof makes of such a file. */
static gboolean
read_profile (TlReading *reading, GError **error)
{
  g_auto (TlVector) words = TL_VECTOR_INIT (guint64);
  g_auto (TlFeed) feed = tl_feed_make (reading);
  TlTrace *trace = reading->trace;
  guint64 period;
  guint32 space = 0;
  gsize size;

  tl_feed_need (&feed, HEADER_WORDS * sizeof (guint64));
  if ((size = find_word_size (feed.unread)) == 0)
    return tl_feed_finish (&feed, error)
           && tl_reading_refuse (error, _ ("it is cut short inside its header"));

  tl_cursor_take (&feed.unread, 3 * size);
  period = tl_cursor_uint (&feed.unread, size) * 1000;
  tl_cursor_take (&feed.unread, size);

  tl_stack_sums_begin (trace);
  tl_trace_add_row (trace, &tl_sample_events_table, &(TlSampleEvent){ "samples", .weight_per_sample = 1 });
  tl_trace_add_row (trace, &tl_sample_events_table,
                    &(TlSampleEvent){ "cpu", .weighs_time = TRUE, .weight_per_sample = period });

  if (read_records (&feed, size, &words))
    space = read_maps (&feed);
  tl_diagnostics_add (&trace->diagnostics, &no_end, space == 0);
  add_samples (trace, &words, space, period);
  return tl_stack_sums_finish (&feed, error);
}

static gboolean
recognise (TlCursor head)
{
  return find_word_size (head) != 0;
}

const TlReader tl_gperftools_reader = {
  .name = "gperftools", .recognise = recognise, .yields_in_folder = TRUE, .read = read_profile
};
