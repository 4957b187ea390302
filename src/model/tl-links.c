#include "model/tl-links.h"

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
  TlInstance instance;

  if (subject.kind != TL_SUBJECT_SLICE)
    return links;
  instance = tl_subject_get_instance (subject, snapshot);
  for (guint32 i = 0; i < snapshot->links.len && links->len < TL_MAX_LINKS; i++)
    {
      const TlLink *link = tl_rows_get (snapshot->links, TlLink, i);

      if (tl_instance_equal (link->to, instance))
        g_array_prepend_vals (links, link, 1);
      else if (tl_instance_equal (link->from, instance))
        g_array_append_vals (links, link, 1);
    }
  return links;
}

TlSubject
tl_subject_follow_link (TlSubject subject, const TlSnapshot *snapshot)
{
  g_autoptr (GArray) links = tl_subject_list_links (subject, snapshot);
  const TlLink *link = (const TlLink *) links->data;

  if (links->len == 0)
    return TL_NO_SUBJECT;
  return tl_subject_for_instance (
      snapshot,
      tl_instance_equal (link->to, tl_subject_get_instance (subject, snapshot)) ? link->from : link->to);
}
