#include "reports/memory/tl-block-selection.h"

#include <glib/gi18n.h>

#include "base/containers/tl-sort.h"
#include "base/system/tl-pages.h"
#include "base/text/tl-pattern.h"
#include "base/text/tl-units.h"
#include "reports/memory/tl-memory-peak.h"

#define N_NAMED_HEAPS 6
#define N_SIZE_CLASSES 64

gboolean
tl_block_selection_check (const TlQuery *query, GError **error)
{
  TlTime markers[TL_N_MARKERS];

  return tl_lifetime_rule_read (query, NULL, markers, error) != NULL;
}

static TlEventRange
count_events (const TlSnapshot *snapshot, TlRange times)
{
  guint64 first = tl_snapshot_count_memory_events_before (snapshot, times.from);
  guint64 end = times.to != TL_TIME_MAX ? tl_snapshot_count_memory_events_before (snapshot, times.to)
                                        : (guint64) TL_NEVER_FREED + 1;

  return (TlEventRange){ first, MAX (end, first) - first };
}

static void
cover_blocks (TlBlockSelection *self, TlEventRange allocated)
{
  guint32 first = tl_snapshot_count_blocks_before (self->run->snapshot, allocated.first);
  guint32 end = tl_snapshot_count_blocks_before (self->run->snapshot, allocated.first + allocated.count);

  self->first_block = MIN (self->first_block, first);
  self->end_block = MAX (self->end_block, end);
}

static int
compare_pages (gconstpointer a, gconstpointer b)
{
  return TL_COMPARE ((*(const TlSwap *const *) a)->address, (*(const TlSwap *const *) b)->address);
}

static GArray *
list_pages (const TlSnapshot *snapshot, TlPaging paging, TlRange times)
{
  GArray *pages = g_array_new (FALSE, FALSE, sizeof (const TlSwap *));

  for (guint32 i = 0; i < snapshot->swaps.len; i++)
    {
      const TlSwap *swap = tl_rows_get (snapshot->swaps, TlSwap, i);

      if (tl_range_contains (
              times, paging == TL_PAGING_OUT ? swap->out : tl_snapshot_get_late_time (snapshot, &swap->in)))
        g_array_append_val (pages, swap);
    }
  g_array_sort (pages, compare_pages);
  return pages;
}

gboolean
tl_block_selection_is_paged (const TlBlockSelection *self, const TlBlock *block)
{
  const TlSwap *page;
  guint low = 0;

  for (guint high = self->pages->len; low < high;)
    {
      guint middle = low + (high - low) / 2;

      if (g_array_index (self->pages, const TlSwap *, middle)->address
          < block->address + MAX ((guint64) block->size, 1))
        low = middle + 1;
      else
        high = middle;
    }
  page = low > 0 ? g_array_index (self->pages, const TlSwap *, low - 1) : NULL;
  return page != NULL && page->address + page->size > block->address
         && page->heap == tl_snapshot_get_block_context (self->run->snapshot, block->context)->heap;
}

/* A packed part keeps the blocks that were live at its start, and they count. */
static TlTime
get_range_start (const TlRun *run)
{
  return run->when.range.from > run->snapshot->cut.from ? run->when.range.from : TL_TIME_MIN;
}

static void
remark_on_resolution (const TlRun *run)
{
  gint64 resolution = tl_snapshot_get_memory_resolution (run->snapshot);
  g_autofree char *duration = tl_format_duration (resolution);

  if (resolution > 0 && (tl_query_has (run->query, TL_OPTION_AT) || !tl_range_is_all (run->when.range)))
    tl_table_add_remark (run->table, _ ("Allocations are timed in steps of about %s."), duration);
}

/* A sum over system and video memory misleads, and so does one heap with no word of the others. */
static void
remark_on_heaps (const TlBlockSelection *self, const guint64 *bytes_by_context)
{
  const TlRun *run = self->run;
  const char *by = tl_query_get (run->query, TL_OPTION_BY);
  g_autoptr (GArray) heaps = g_array_new (FALSE, FALSE, sizeof (TlSortItem));
  g_autoptr (GString) list = g_string_new (NULL);
  g_auto (TlIdMap) by_name = { 0 };
  gboolean is_any_left_out = FALSE;

  for (guint32 i = 1; i < run->snapshot->block_contexts.len; i++)
    {
      TlName heap = tl_snapshot_get_block_context (run->snapshot, i)->heap;
      guint32 number = tl_id_map_lookup (&by_name, heap);

      if (bytes_by_context[i] == 0)
        continue;
      if (number == 0)
        {
          number = g_array_append_vals (heaps, &(TlSortItem){ .row = heap }, 1)->len;
          tl_id_map_insert (&by_name, heap, number);
        }
      g_array_index (heaps, TlSortItem, number - 1).key += bytes_by_context[i];
      is_any_left_out |= self->contexts[i] == TL_CONTEXT_OTHER_HEAP;
    }
  for (guint i = 0; i < MIN (heaps->len, N_NAMED_HEAPS); i++)
    {
      const char *name = tl_trace_get_name (run->snapshot->trace, g_array_index (heaps, TlSortItem, i).row);
      g_autofree char *size = tl_format_bytes (g_array_index (heaps, TlSortItem, i).key);

      g_string_append_printf (list, "%s%s %s", i > 0 ? ", " : "", name != NULL ? name : "?", size);
    }
  g_string_append (list, heaps->len > N_NAMED_HEAPS ? ", …" : "");

  if (is_any_left_out)
    tl_table_add_remark (run->table, _ ("Other heaps are left out. By heap: %s."), list->str);
  else if (heaps->len > 1 && (by == NULL || strstr (by, "heap") == NULL))
    tl_table_add_remark (run->table, _ ("This covers several root heaps: %s."), list->str);
}

gboolean
tl_block_selection_init (TlBlockSelection *self, const TlRun *run, GError **error)
{
  const TlSnapshot *snapshot = run->snapshot;
  g_autoptr (GPatternSpec) heap = tl_pattern_new (tl_query_get (run->query, TL_OPTION_HEAP));
  TlTime markers[TL_N_MARKERS];

  *self = (TlBlockSelection){ run, tl_lifetime_rule_read (run->query, snapshot, markers, error) };
  if (self->rule == NULL)
    return FALSE;
  self->first_block = snapshot->blocks.len;
  for (guint i = 0; i < 2 && self->rule->lifetimes[i].sign != 0; i++)
    {
      TlRange allocated = tl_bounds_resolve (self->rule->lifetimes[i].allocated, markers);

      self->allocated[i] = count_events (snapshot, (TlRange){ MAX (allocated.from, get_range_start (run)),
                                                              MIN (allocated.to, run->when.range.to) });
      self->freed[i] = count_events (snapshot, tl_bounds_resolve (self->rule->lifetimes[i].freed, markers));
      cover_blocks (self, self->allocated[i]);
    }
  if (self->rule->paging != TL_PAGING_ANY)
    self->pages =
        list_pages (snapshot, self->rule->paging, tl_bounds_resolve ((TlBounds){ 'A', 'B' }, markers));

  self->contexts = tl_pages_new (guint8, snapshot->block_contexts.len);
  for (guint32 i = 1; i < snapshot->block_contexts.len; i++)
    {
      const TlBlockContext *context = tl_snapshot_get_block_context (snapshot, i);

      self->contexts[i] =
          !run->threads[context->thread] || !tl_filters_take_metadata (&run->filters, context->metadata)
              ? TL_CONTEXT_LEFT_OUT
          : tl_pattern_match (heap, tl_trace_get_name (snapshot->trace, context->heap))
              ? TL_CONTEXT_TAKEN
              : TL_CONTEXT_OTHER_HEAP;
    }
  self->only_temporary = self->rule->condition == TL_CONDITION_TEMPORARY;
  if (self->rule->condition == TL_CONDITION_AT_PEAK)
    tl_block_selection_take_peak (self);
  remark_on_resolution (run);
  return TRUE;
}

void
tl_block_selection_clear (TlBlockSelection *self)
{
  tl_pages_free (self->contexts);
  g_clear_pointer (&self->pages, g_array_unref);
}

void
tl_block_sum_add (TlBlockSum *self, const TlBlockSum *other)
{
  if (self->count == 0 || other->largest_size > self->largest_size)
    {
      self->largest = other->largest;
      self->largest_size = other->largest_size;
    }
  self->count += other->count;
  self->bytes += other->bytes;
  self->change = (gint64) ((guint64) self->change + other->change);
}

TlVector
tl_block_selection_sum (const TlBlockSelection *self, TlBlockKeys keys)
{
  const TlSnapshot *snapshot = self->run->snapshot;
  /* A callstack that is newer than the snapshot counts as one more. */
  guint64 n_callstacks = keys & TL_BLOCKS_BY_CALLSTACK ? snapshot->callstacks.len + 1 : 1;
  guint64 n_contexts = keys & TL_BLOCKS_BY_CONTEXT ? snapshot->block_contexts.len : 1;
  guint64 n_sizes = keys & TL_BLOCKS_BY_SIZE ? N_SIZE_CLASSES : 1;
  gboolean is_dense =
      (double) (n_callstacks * n_contexts) * (double) n_sizes <= (double) snapshot->blocks.len;
  tl_autopages guint32 *dense = is_dense ? tl_pages_new (guint32, n_callstacks * n_contexts * n_sizes) : NULL;
  const int signs[] = { self->rule->lifetimes[0].sign, self->rule->lifetimes[1].sign };
  tl_autopages guint64 *bytes_by_context = tl_pages_new (guint64, snapshot->block_contexts.len);
  TlVector sums = TL_VECTOR_INIT (TlBlockSum);
  g_auto (TlIdMap) sparse = { 0 };

  for (guint32 i = self->first_block; i < self->end_block && !tl_run_should_stop (self->run, i); i++)
    {
      const TlBlock *block = tl_snapshot_get_block (snapshot, i);
      guint found = tl_block_selection_match_any_heap (self, block);
      guint64 key;

      if (found == 0)
        continue;
      bytes_by_context[block->context] += block->size;
      if (self->contexts[block->context] != TL_CONTEXT_TAKEN)
        continue;
      key = (MIN (block->callstack, n_callstacks - 1) * n_contexts + MIN (block->context, n_contexts - 1))
                * n_sizes
            + MIN (tl_block_get_size_class (block), n_sizes - 1);
      if (is_dense && dense[key] == 0)
        {
          tl_vector_append (&sums);
          dense[key] = sums.len;
        }
      tl_block_sum_add (is_dense ? tl_vector_at (&sums, dense[key] - 1)
                                 : tl_vector_find_or_add (&sums, &sparse, key, NULL),
                        &(TlBlockSum){ 1, block->size,
                                       (gint64) block->size
                                           * ((int) (found & 1) * signs[0] + (int) (found >> 1) * signs[1]),
                                       block->size, i });
    }
  remark_on_heaps (self, bytes_by_context);
  return sums;
}
