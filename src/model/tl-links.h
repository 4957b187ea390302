/* The slices that one slice caused, or was caused by. */

#pragma once

#include "model/tl-subject.h"

G_BEGIN_DECLS

typedef struct
{
  TlInstance from;
  TlInstance to;
} TlLink;

/* Returns both ends of every link, sorted by the start of the slice there. A row is twice the link's, plus
 * one for its `to`. The trace owns the result, and makes it again only when there are new links. */
const TlSortItem *tl_trace_index_links (TlTrace *trace);

/* A call that launches a whole graph has more, which are left out. */
#define TL_MAX_LINKS 256

/* Returns a TlLink for each that starts or ends at @subject, those that end there first. */
GArray *tl_subject_list_links (TlSubject subject, const TlSnapshot *snapshot);

/* The other end of the first of the subject's @links, or nothing. */
TlSubject tl_subject_follow_link (TlSubject subject, const GArray *links, const TlSnapshot *snapshot);

TlInstance tl_subject_get_instance (TlSubject subject, const TlSnapshot *snapshot);

G_END_DECLS
