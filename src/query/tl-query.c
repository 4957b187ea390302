#include "query/tl-query.h"

#include <glib/gi18n.h>

#include "base/text/tl-error.h"

const TlOptionSpec tl_option_specs[] = {
  [TL_OPTION_FROM] = { "from", "TIME", "Start at 1.5s, 20ms, end or mark:PATTERN[#N]", TL_OPTION_IS_TIME },
  [TL_OPTION_TO] = { "to", "TIME", "End before this time. mark:PATTERN means the first match after --from",
                     TL_OPTION_IS_TIME },
  [TL_OPTION_REGION] = { "region", "PATTERN", "Take the range of a region" },
  [TL_OPTION_FRAME] = { "frame", "N", "Take the range of a game frame, counted from 0", TL_OPTION_IS_NUMBER },
  [TL_OPTION_PHASE] = { "phase", "play", "Take only the time in frames, without start-up and shutdown" },
  [TL_OPTION_DURING] = { "during", "TIMER",
                         "Take only the time in which the timer with this name is running" },
  [TL_OPTION_METADATA] = { "metadata", "PATTERN",
                           "Only the work done under a metadata value, such as an asset" },
  [TL_OPTION_STACK] = { "stack", "PATTERN",
                        "Only what has this function, module or FILE:LINE in its callstack" },
  [TL_OPTION_THREAD] = { "thread", "PATTERN", "Only threads with this name or id" },
  [TL_OPTION_CATEGORY] = { "category", "PATTERN", "Only these categories" },
  [TL_OPTION_MATCH] = { "match", "PATTERN", "Only rows with this name" },
  [TL_OPTION_SORT] = { "sort", "COLUMN", "Sort by a column; add :asc or :desc to choose the direction" },
  [TL_OPTION_LIMIT] = { "limit", "N", "Print at most N rows", TL_OPTION_IS_NUMBER },
  [TL_OPTION_EXACT] = { "exact", NULL, "Give exact percentiles for timers", TL_OPTION_IS_SWITCH },
  [TL_OPTION_BY] = { "by", "KEYS", "What to group by. Separate keys with commas to nest groups" },
  [TL_OPTION_HEAP] = { "heap", "PATTERN", "Only blocks of these heaps" },
  [TL_OPTION_RULE] = { "rule", "NAME",
                       "Choose blocks by their lifetime, such as live, all, growth or leaks" },
  [TL_OPTION_AT] = { "at", "TIME", "A time for --rule. Repeat it for the markers A, B, C and D",
                     TL_OPTION_IS_TIME },
  [TL_OPTION_SKIP_FRAMES] = { "skip-frames", "PATTERN",
                              "Skip these functions or source files too when naming a caller" },
  [TL_OPTION_TIMER] = { "timer", "NAME", "Only the timer with exactly this name" },
  [TL_OPTION_BOTTOM_UP] = { "bottom-up", NULL, "Start call paths where the time was spent",
                            TL_OPTION_IS_SWITCH },
  [TL_OPTION_BY_THREAD] = { "by-thread", NULL,
                            "Start call paths with their thread, or give a profile a row for each",
                            TL_OPTION_IS_SWITCH },
  [TL_OPTION_RENDERING_FRAME] = { "rendering-frame", "N", "Explain a rendering frame instead of a game frame",
                                  TL_OPTION_IS_NUMBER },
  [TL_OPTION_LEVEL] = { "level", "LEVEL", "Only messages at this level or more severe, such as warning" },
  [TL_OPTION_PATH] = { "path", "PATH", "Only the file with exactly this path" },
  [TL_OPTION_SOURCE] = { "source", "NAME", "Build the call tree from slices, samples, allocations or gpu" },
  [TL_OPTION_BY_COUNT] = { "by-count", NULL, "Weigh call paths by their number of blocks or samples",
                           TL_OPTION_IS_SWITCH },
  [TL_OPTION_EVENT] = { "event", "NAME", "Take the samples of this event, by name or by position from 0" },
  [TL_OPTION_INCLUDE_IDLE] = { "include-idle", NULL, "Count the samples of idle threads too",
                               TL_OPTION_IS_SWITCH },
  [TL_OPTION_MODULE] = { "module", "PATTERN", "Only the samples in these modules" },
  [TL_OPTION_FUNCTION] = { "function", "PATTERN", "Only the samples in these functions" },
  [TL_OPTION_INLINES] = { "inlines", "yes|no", "Whether inlined calls count as functions" },
  [TL_OPTION_BUCKET_SIZE] = { "bucket-size", "SIZE",
                              "The size of each range, with --by address or --by offset", TL_OPTION_IS_SIZE },
  [TL_OPTION_ADDRESSES] = { "addresses", "RANGE",
                            "Only the samples at the hex addresses START-END or START+LENGTH",
                            TL_OPTION_IS_ADDRESSES },
  [TL_OPTION_CUTOFF] = { "cutoff", "PERCENT", "Add up the rows below this share in one row",
                         TL_OPTION_IS_PERCENT },
  [TL_OPTION_PERIOD] = { "period", "TIME", "The length of each period in the activity report",
                         TL_OPTION_IS_DURATION },
  [TL_OPTION_KIND] = { "kind", "NAME",
                       "Only findings or file operations of this kind, such as reread or write" },
  [TL_OPTION_METRIC] = { "metric", "COLUMN", "Compare only this column" },
  [TL_OPTION_PER] = { "per", "UNIT", "Compare totals per run, frame or second" },
  [TL_OPTION_BASE_FROM] = { "base-from", "TIME", "Give the base a range of its own, which starts here",
                            TL_OPTION_IS_TIME },
  [TL_OPTION_BASE_TO] = { "base-to", "TIME", "Give the base a range of its own, which ends here",
                          TL_OPTION_IS_TIME },
  [TL_OPTION_ON] = { "on", "cpu|gpu", "Only the slices that ran on the CPU, or on a GPU" },
  [TL_OPTION_SQL] = { "query", "SQL", "A SELECT statement" },
  [TL_OPTION_TASK] = { "task", "ID", "The task that the critical path leads through", TL_OPTION_IS_NUMBER },
  [TL_OPTION_HIDE] = { "hide", "PATTERN",
                       "Leave these names out of call paths. Their time goes to their callers" },
  [TL_OPTION_FOLD_RECURSION] = { "fold-recursion", NULL, "Show a function that calls itself as one level",
                                 TL_OPTION_IS_SWITCH },
};

TlQuery *
tl_query_new (void)
{
  TlQuery *self = g_new0 (TlQuery, 1);

  self->range = TL_RANGE_ALL;
  return self;
}

TlQuery *
tl_query_copy (const TlQuery *self)
{
  TlQuery *copy = tl_query_new ();

  copy->range = self->range;

  copy->base = self->base != NULL ? tl_snapshot_ref (self->base) : NULL;
  copy->threads = self->threads != NULL ? g_array_ref (self->threads) : NULL;
  for (guint i = 0; i < TL_N_OPTIONS; i++)
    tl_query_copy_option (copy, self, i);
  return copy;
}

void
tl_query_free (TlQuery *self)
{
  for (guint i = 0; i < TL_N_OPTIONS; i++)
    g_clear_pointer (&self->values[i], g_array_unref);
  g_clear_pointer (&self->threads, g_array_unref);
  g_clear_pointer (&self->base, tl_snapshot_unref);
  g_free (self);
}

void
tl_option_value_clear (TlOptionValue *self)
{
  g_free (self->text);
  g_free (self->time.mark);
}

void
tl_query_add_value (TlQuery *self, TlOption option, const TlOptionValue *value)
{
  guint n_earlier = tl_query_count (self, option);
  GArray *values = g_array_sized_new (FALSE, FALSE, sizeof (TlOptionValue), n_earlier + 1);

  g_array_set_clear_func (values, (GDestroyNotify) tl_option_value_clear);
  for (guint i = 0; i <= n_earlier; i++)
    {
      TlOptionValue copy = i < n_earlier ? *tl_query_get_nth (self, option, i) : *value;

      copy.text = g_utf8_make_valid (copy.text != NULL ? copy.text : "", -1);
      copy.time.mark = g_strdup (copy.time.mark);
      g_array_append_val (values, copy);
    }
  g_clear_pointer (&self->values[option], g_array_unref);
  self->values[option] = values;
}

void
tl_query_add (TlQuery *self, TlOption option, const char *text)
{
  g_assert (tl_option_specs[option].type == TL_OPTION_IS_TEXT
            || tl_option_specs[option].type == TL_OPTION_IS_SWITCH);
  tl_query_add_value (self, option, &(TlOptionValue){ (char *) text });
}

void
tl_query_set (TlQuery *self, TlOption option, const char *text)
{
  g_clear_pointer (&self->values[option], g_array_unref);
  if (text != NULL)
    tl_query_add (self, option, text);
}

static gboolean
are_equal (const TlOptionValue *a, const TlOptionValue *b)
{
  return g_str_equal (a->text, b->text) && a->time.offset == b->time.offset && a->number == b->number;
}

gboolean
tl_query_copy_option (TlQuery *self, const TlQuery *other, TlOption option)
{
  gboolean is_same = tl_query_count (self, option) == tl_query_count (other, option);

  for (guint i = 0; is_same && i < tl_query_count (self, option); i++)
    is_same = are_equal (tl_query_get_nth (self, option, i), tl_query_get_nth (other, option, i));
  if (is_same)
    return FALSE;

  g_clear_pointer (&self->values[option], g_array_unref);
  self->values[option] = other->values[option] != NULL ? g_array_ref (other->values[option]) : NULL;
  return TRUE;
}

guint32
tl_query_get_number (const TlQuery *self, TlOption option, guint32 fallback)
{
  g_assert (tl_option_specs[option].type == TL_OPTION_IS_NUMBER);
  return tl_query_has (self, option) ? MIN (tl_query_get_value (self, option)->number, G_MAXUINT32)
                                     : fallback;
}

gboolean
tl_option_choose (TlOption option, const char *text, const char *const *choices, guint *choice,
                  GError **error)
{
  g_autofree char *what = NULL;

  for (*choice = 0; choices[*choice] != NULL; (*choice)++)
    if (text == NULL || g_ascii_strcasecmp (choices[*choice], text) == 0)
      return TRUE;

  what = g_strdup_printf (_ ("value for --%s"), tl_option_specs[option].name);
  tl_error_set_unknown (error, what, text, choices);
  return FALSE;
}

gboolean
tl_query_get_choice (const TlQuery *self, TlOption option, const char *const *choices, guint *choice,
                     GError **error)
{
  return tl_option_choose (option, tl_query_get (self, option), choices, choice, error);
}

TlQuery *
tl_query_copy_for_base (const TlQuery *self)
{
  static const TlOption replaced[] = { TL_OPTION_FROM, TL_OPTION_TO, TL_OPTION_REGION, TL_OPTION_FRAME };
  TlQuery *copy = tl_query_copy (self);

  if (!tl_query_has (self, TL_OPTION_BASE_FROM) && !tl_query_has (self, TL_OPTION_BASE_TO))
    return copy;

  copy->range = TL_RANGE_ALL;
  for (gsize i = 0; i < G_N_ELEMENTS (replaced); i++)
    tl_query_set (copy, replaced[i], NULL);
  copy->values[TL_OPTION_FROM] = g_steal_pointer (&copy->values[TL_OPTION_BASE_FROM]);
  copy->values[TL_OPTION_TO] = g_steal_pointer (&copy->values[TL_OPTION_BASE_TO]);
  return copy;
}
