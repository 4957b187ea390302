#include "inspect/tl-file-graphs.h"

#include "base/containers/tl-sort.h"
#include "base/system/tl-pages.h"

/* Throughput is the mean over a bin, since a single read from the cache has a rate that dwarfs any other. */
#define MAX_BINS 4096
#define NARROWEST_BIN 1000000

static void
add_throughput (TlCounter *counter, const TlSnapshot *snapshot, TlFileOpKind kind)
{
  gint64 width = MAX ((snapshot->last - snapshot->first) / MAX_BINS + 1, NARROWEST_BIN);
  g_autofree gint64 *changes = g_new0 (gint64, MAX_BINS + 2);
  gint64 rate = 0;

  for (guint32 i = 0; i < snapshot->file_ops.len; i++)
    {
      const TlFileOp *op = tl_snapshot_get_file_op (snapshot, i);
      TlFileOutcome outcome = tl_file_op_get_outcome (op, snapshot);
      gint64 first = CLAMP ((op->start - snapshot->first) / width, 0, MAX_BINS),
             end = CLAMP ((outcome.end - snapshot->first) / width, first, MAX_BINS) + 1;
      double own = (double) outcome.transferred * 1e9 / (double) ((end - first) * width);

      if (op->kind == kind && own < 1e15)
        {
          changes[first] = (gint64) ((guint64) changes[first] + (guint64) own);
          changes[end] = (gint64) ((guint64) changes[end] - (guint64) own);
        }
    }
  for (gint64 bin = 0; bin <= MAX_BINS; bin++)
    if (changes[bin] != 0)
      tl_counter_append (counter, (TlCounterValue){ snapshot->first + bin * width,
                                                    { rate = (gint64) ((guint64) rate + changes[bin]) } });
}

static void
add_in_flight (TlCounter *counter, const TlSnapshot *snapshot)
{
  tl_autopages TlSortItem *edges = tl_pages_new (TlSortItem, 2 * (gsize) snapshot->file_ops.len);
  gint64 count = 0;
  gsize n_edges = 0;

  for (guint32 i = 0; i < snapshot->file_ops.len; i++)
    {
      const TlFileOp *op = tl_snapshot_get_file_op (snapshot, i);

      edges[n_edges++] = (TlSortItem){ op->start - snapshot->first, TRUE };
      edges[n_edges++] = (TlSortItem){ tl_file_op_get_outcome (op, snapshot).end - snapshot->first, FALSE };
    }
  tl_sort (edges, n_edges);
  for (gsize i = 0; i < n_edges; i++)
    {
      count += edges[i].row ? 1 : -1;
      if (i + 1 == n_edges || edges[i + 1].key != edges[i].key)
        tl_counter_append (counter, (TlCounterValue){ snapshot->first + (gint64) edges[i].key, { count } });
    }
}

TlCounter *
tl_file_graph_new (const TlSnapshot *snapshot, TlFileGraph graph)
{
  TlCounter *counter = tl_counter_new (0, FALSE);

  if (graph != TL_FILE_GRAPH_IN_FLIGHT)
    add_throughput (counter, snapshot, graph == TL_FILE_GRAPH_READING ? TL_FILE_READ : TL_FILE_WRITE);
  else if (tl_snapshot_has_file_durations (snapshot))
    add_in_flight (counter, snapshot);
  return counter;
}
