#include "reports/findings/tl-occurrences.h"

#include "base/text/tl-text.h"

void
tl_occurrences_merge (TlOccurrences *self, const TlOccurrences *other)
{
  if (other->count > 0 && (self->count == 0 || other->highest_cost > self->highest_cost))
    {
      self->costliest = other->costliest;
      self->highest_cost = other->highest_cost;
    }
  self->count += other->count;
  self->bytes += other->bytes;
  self->cost += MIN (other->cost, G_MAXINT64 / 2 - self->cost);
  self->by_program |= other->by_program;
}

void
tl_occurrences_add (TlOccurrences *self, const TlFileStep *step, guint64 bytes, gint64 cost)
{
  /* Nobody knows how long a read in the background took, and nobody waited for it. */
  cost = step->is_upper_bound ? 0 : cost;
  tl_occurrences_merge (self, &(TlOccurrences){ .count = 1,
                                                .bytes = bytes,
                                                .cost = cost,
                                                .costliest = step->row,
                                                .highest_cost = cost,
                                                .by_program = !(step->op->flags & TL_FILE_BY_LOADER) });
}

void
tl_occurrences_report (const TlOccurrences *self, TlCallerFinder *callers, TlFindingKind kind,
                       const char *subject, char *sentence)
{
  const TlSnapshot *snapshot = callers->run->snapshot;
  const TlFileOp *costliest = tl_snapshot_get_file_op (snapshot, self->costliest);
  TlTable *table = callers->run->table;
  g_autofree char *detail = sentence;

  g_assert (self->count > 0);
  *tl_table_add (table, TlFinding) = (TlFinding){
    .kind = tl_finding_kinds[kind],
    .subject = tl_pool_intern (&table->strings, subject),
    .cost = tl_snapshot_get_thread_source (snapshot, costliest->thread)->lacks_durations ? TL_NO_VALUE
                                                                                         : self->cost,
    .detail = tl_pool_intern (&table->strings, detail),
    .count = self->count,
    .bytes = self->bytes,
    .function = tl_table_get_string (
        table, tl_caller_finder_find (callers, costliest->callstack, TL_CALLER_FUNCTION)),
    .location = tl_table_get_string (
        table, tl_caller_finder_find (callers, costliest->callstack, TL_CALLER_LOCATION)),
    .is_loaders = !self->by_program,
    .evidence = tl_instance_for_file_op (snapshot, self->costliest),
  };
}

void
tl_shared_start_add (TlSharedStart *self, const char *path)
{
  gsize length = 0;

  if (self->first == NULL)
    *self = (TlSharedStart){ path, strlen (path) + 1 };
  while (length < self->length && path[length] == self->first[length])
    length++;
  self->length = length;
}

char *
tl_shared_start_dup_pattern (const TlSharedStart *self, const char *rest)
{
  g_autofree char *start = g_strndup (self->first, self->length);

  if (self->length > strlen (self->first))
    return g_steal_pointer (&start);
  return g_strdup_printf ("%.*s*%s", (int) (tl_text_get_basename (start) - start), start, rest);
}
