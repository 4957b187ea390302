/* The slices that one slice caused, or was caused by. */

#pragma once

#include "model/tl-gpu.h"
#include "model/tl-subject.h"

G_BEGIN_DECLS

/* A call that launches a whole graph has more, which are left out. */
#define TL_MAX_LINKS 256

/* Returns a TlLink for each that starts or ends at @subject, those that end there first. */
GArray *tl_subject_list_links (TlSubject subject, const TlSnapshot *snapshot);

/* The other end of the first link, or nothing. */
TlSubject tl_subject_follow_link (TlSubject subject, const TlSnapshot *snapshot);

TlInstance tl_subject_get_instance (TlSubject subject, const TlSnapshot *snapshot);

G_END_DECLS
