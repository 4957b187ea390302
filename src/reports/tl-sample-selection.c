#include "reports/tl-sample-selection.h"

#include <glib/gi18n.h>

#include "base/tl-error.h"
#include "base/tl-pages.h"
#include "base/tl-pattern.h"
#include "base/tl-units.h"

/* perf adds modifiers to a name, as in "cycles:u". */
static gboolean
is_called (const TlSampleEvent *event, const char *name, gboolean exactly)
{
  return g_ascii_strncasecmp (event->name, name, strlen (name)) == 0
         && (event->name[strlen (name)] == '\0' || (!exactly && event->name[strlen (name)] == ':'));
}

static gboolean
find_event (const TlSnapshot *snapshot, const char *wanted, guint32 *index, GError **error)
{
  g_autoptr (GString) names = g_string_new (NULL);
  guint64 position = 0;
  gboolean is_position =
      wanted == NULL || g_ascii_string_to_unsigned (wanted, 10, 0, G_MAXUINT32, &position, NULL);

  for (guint pass = 0; pass < 2; pass++)
    for (*index = 0; *index < snapshot->sample_events->len; (*index)++)
      {
        const TlSampleEvent *event = &g_array_index (snapshot->sample_events, TlSampleEvent, *index);

        if (event->n_samples == 0)
          continue;
        if (is_position ? pass == 0 && position-- == 0 : is_called (event, wanted, pass == 0))
          return TRUE;
        if (pass == 0)
          g_string_append_printf (names, "%s%s", names->len > 0 ? ", " : "", event->name);
      }
  g_set_error (error, TL_ERROR, TL_ERROR_NO_DATA,
               _ ("the event “%s” has no samples. Those that have are: %s"), wanted != NULL ? wanted : "0",
               names->str);
  return FALSE;
}

gboolean
tl_sample_selection_init (TlSampleSelection *self, const TlRun *run, GError **error)
{
  const TlSnapshot *snapshot = run->snapshot;
  gboolean takes_idle = tl_query_get (run->query, TL_OPTION_INCLUDE_IDLE) != NULL;
  guint32 event;

  if (!find_event (snapshot, tl_query_get (run->query, TL_OPTION_EVENT), &event, error))
    return FALSE;
  *self = (TlSampleSelection){ run, tl_pages_new (guint8, snapshot->n_sample_contexts) };
  for (guint32 i = 1; i < snapshot->n_sample_contexts; i++)
    {
      const TlSampleContext *context = tl_snapshot_get_sample_context (snapshot, i);

      self->contexts[i] = context->event == event && run->threads[context->thread]
                          && (takes_idle || !tl_snapshot_get_thread (snapshot, context->thread)->is_idle);
    }
  if (!g_array_index (snapshot->sample_events, TlSampleEvent, event).weighs_time)
    tl_table_replace_unit (run->table, TL_UNIT_DURATION, TL_UNIT_COUNT);
  return TRUE;
}

void
tl_sample_selection_clear (TlSampleSelection *self)
{
  tl_pages_free (self->contexts);
}

static void
add_remarks (const TlRun *run, TlSampleKeys keys, const TlColumn *sums, guint64 n_cut)
{
  const TlSnapshot *snapshot = run->snapshot;
  g_autofree char *n_lost = tl_format_count (snapshot->traits.n_lost_samples);
  guint64 n_samples = 0, n_nameless = 0;

  for (guint32 i = 0; keys & TL_SAMPLES_BY_STACK && i < sums->len; i++)
    {
      const TlSampleSum *sum = tl_column_at (sums, i);

      n_samples += sum->count;
      if (tl_address_get_symbol (
              tl_snapshot_get_address (snapshot, tl_snapshot_get_stack_node (snapshot, sum->stack)->address))
          == NULL)
        n_nameless += sum->count;
    }
  /* A share that would read 0.0% is not worth a remark. */
  if (n_nameless > n_samples / 2000)
    tl_table_add_remark (run->table, _ ("%.1f%% of the samples are in code without symbols."),
                         100.0 * (double) n_nameless / (double) n_samples);
  if (n_cut > n_samples / 2000 && n_samples > 0)
    tl_table_add_remark (run->table, _ ("%.1f%% of the stacks are cut short."),
                         100.0 * (double) n_cut / (double) n_samples);
  if (snapshot->traits.n_lost_samples > 0)
    tl_table_add_remark (run->table,
                         ngettext ("The recorder lost %s sample.", "The recorder lost %s samples.",
                                   snapshot->traits.n_lost_samples),
                         n_lost);
}

TlColumn
tl_sample_selection_sum (const TlSampleSelection *self, TlSampleKeys keys)
{
  const TlSnapshot *snapshot = self->run->snapshot;
  TlColumn sums = TL_COLUMN_INIT (TlSampleSum);
  g_auto (TlIdMap) by_key = { 0 };
  g_auto (TlPool) places;
  guint64 n_cut = 0;

  tl_pool_init (&places);
  for (guint32 i = 0; i < snapshot->samples.len && !tl_run_should_stop (self->run, i); i++)
    {
      const TlSample *sample = tl_snapshot_get_sample (snapshot, i);
      guint32 stack, number;
      TlSampleSum *sum;
      guint64 key;

      if (!tl_sample_selection_takes (self, sample))
        continue;
      stack = tl_sample_get_stack (sample, snapshot);
      key =
          keys & TL_SAMPLES_BY_PC
              ? tl_pool_add (&places, (guint64[]){ sample->pc, tl_sample_get_address (sample, snapshot) }, 16)
          : keys & TL_SAMPLES_BY_STACK ? stack
                                       : 0;
      key |= keys & TL_SAMPLES_BY_CONTEXT ? (guint64) sample->context << 32 : 0;
      if ((number = tl_id_map_lookup (&by_key, key)) == 0)
        {
          *tl_column_add (&sums, TlSampleSum) = (TlSampleSum){ stack, i };
          tl_id_map_insert (&by_key, key, number = sums.len);
        }
      sum = tl_column_at (&sums, number - 1);
      sum->count++;
      sum->weight += sample->weight;
      n_cut += sample->is_cut;
    }
  add_remarks (self->run, keys, &sums, n_cut);
  return sums;
}

gboolean
tl_query_get_function_flags (const TlQuery *query, gboolean has_inlines_by_default, TlFunctionFlags *flags,
                             GError **error)
{
  const char *const answers[] = { has_inlines_by_default ? "yes" : "no",
                                  has_inlines_by_default ? "no" : "yes", NULL };
  guint answer;

  if (!tl_query_get_choice (query, TL_OPTION_INLINES, answers, &answer, error))
    return FALSE;
  *flags = TL_FUNCTIONS_BY_MODULE | (g_str_equal (answers[answer], "no") ? TL_FUNCTIONS_NO_INLINES : 0);
  return TRUE;
}

static gboolean
has_function (const TlSnapshot *snapshot, const char *name)
{
  for (guint32 i = 0; name != NULL && i < snapshot->addresses.len; i++)
    {
      const TlSymbol *symbol = tl_address_get_symbol (tl_snapshot_get_address (snapshot, i));

      for (guint depth = 0; symbol != NULL && depth < symbol->n_frames; depth++)
        if (g_strcmp0 (symbol->frames[depth].function, name) == 0)
          return TRUE;
    }
  return FALSE;
}

TlFunctionMatcher
tl_function_matcher_make (TlFunctions *functions)
{
  const TlRun *run = functions->run;
  const char *name = tl_query_get (run->query, TL_OPTION_FUNCTION);

  return (TlFunctionMatcher){ functions, tl_pattern_new (name),
                              tl_pattern_new (tl_query_get (run->query, TL_OPTION_MODULE)),
                              has_function (run->snapshot, name) ? name : NULL };
}

void
tl_function_matcher_clear (TlFunctionMatcher *self)
{
  g_clear_pointer (&self->function, g_pattern_spec_free);
  g_clear_pointer (&self->module, g_pattern_spec_free);
  tl_id_map_clear (&self->verdicts);
}

gboolean
tl_function_matcher_takes (TlFunctionMatcher *self, guint32 id)
{
  const TlFunction *function;
  guint32 verdict;

  if (self->function == NULL && self->module == NULL)
    return TRUE;
  if ((verdict = tl_id_map_lookup (&self->verdicts, id)) == 0)
    {
      function = tl_functions_get (self->functions, id);
      verdict = 1
                + ((self->exact != NULL ? g_str_equal (self->exact, function->name)
                                        : tl_pattern_match (self->function, function->name))
                   && tl_pattern_match (self->module, function->module));
      tl_id_map_insert (&self->verdicts, id, verdict);
    }
  return verdict > 1;
}
