#include "model/tl-links.h"

#include "model/tl-tasks.h"

static const TlFieldInfo link_fields[] = { TL_INSTANCE_FIELDS (TlLink, from),
                                           TL_INSTANCE_FIELDS (TlLink, to),
                                           { NULL } };

const TlTableInfo tl_links_table = { TL_TABLE (links, TlLink), link_fields };

const TlSortItem *
tl_trace_index_links (TlTrace *trace)
{
  guint32 n_links = trace->links.len;

  if (trace->n_indexed_links == n_links)
    return trace->link_ends;

  /* Earlier snapshots still use the index before this one, so both stay in the arena. */
  trace->link_ends = tl_arena_new (&trace->arena, TlSortItem, 2 * (gsize) n_links);
  trace->n_indexed_links = n_links;
  for (guint32 end = 0; end < 2 * n_links; end++)
    {
      const TlLink *link = tl_vector_at (&trace->links, end / 2);

      trace->link_ends[end] =
          (TlSortItem){ tl_sort_key_from_int (end % 2 ? link->to.start : link->from.start), end };
    }
  tl_sort (trace->link_ends, 2 * (gsize) n_links);
  return trace->link_ends;
}

TlInstance
tl_subject_get_instance (TlSubject subject, const TlSnapshot *snapshot)
{
  TlSlice slice = tl_subject_get_slice (subject, snapshot);

  return (TlInstance){ slice.start, tl_slice_get_item (&slice), subject.track };
}

GArray *
tl_subject_list_links (TlSubject subject, const TlSnapshot *snapshot)
{
  GArray *links = g_array_new (FALSE, FALSE, sizeof (TlLink));
  gsize n_ends = 2 * (gsize) snapshot->links.len;
  TlInstance instance;
  guint64 key;

  if (subject.kind != TL_SUBJECT_SLICE)
    return links;

  instance = tl_subject_get_instance (subject, snapshot);
  if (tl_subject_is_on (subject, snapshot, &tl_task_track_type))
    tl_task_append_links (snapshot, instance.item, links);

  key = tl_sort_key_from_int (instance.start);
  for (gsize i = tl_sort_count_below (snapshot->link_ends, n_ends, key);
       i < n_ends && snapshot->link_ends[i].key == key && links->len < TL_MAX_LINKS; i++)
    {
      const TlLink *link = tl_rows_get (snapshot->links, TlLink, snapshot->link_ends[i].row / 2);
      gboolean is_target = snapshot->link_ends[i].row % 2 != 0;

      if (tl_instance_equal (is_target ? link->to : link->from, instance))
        g_array_insert_vals (links, is_target ? 0 : links->len, link, 1);
    }
  return links;
}

TlSubject
tl_subject_follow_link (TlSubject subject, const GArray *links, const TlSnapshot *snapshot)
{
  const TlLink *link = (const TlLink *) links->data;

  if (links->len == 0)
    return TL_NO_SUBJECT;
  return tl_subject_for_instance (
      snapshot,
      tl_instance_equal (link->to, tl_subject_get_instance (subject, snapshot)) ? link->from : link->to);
}
