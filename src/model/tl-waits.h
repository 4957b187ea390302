/* Slices in which a thread does no work, and what ended them. */

#pragma once

#include "model/tl-links.h"

/* Traces do not say which scopes block, so this goes by whole words of the name, as in WaitForTasks,
 * cond_wait or "RHI Stall", and by the names of the system calls that block. "Install" and "WaitingQueue"
 * are no waits. */
gboolean tl_name_is_wait (const char *name);

/* Only threads wait. A region or a GPU operation with such a name does not. */
static inline gboolean
tl_track_view_can_wait (const TlTrackView *track)
{
  return track->thread != TL_ANY_THREAD && tl_track_view_has_labels (track) && track->type->is_work;
}

gboolean tl_subject_is_wait (TlSubject subject, const TlSnapshot *snapshot);

typedef enum
{
  TL_WAIT_UNEXPLAINED,
  TL_WAIT_RECORDED, /* the trace has a link, or names the task */
  TL_WAIT_INFERRED, /* the work overlaps the wait, and ends with it */
} TlWaitBasis;

typedef struct
{
  TlWaitBasis basis;
  TlInstance work;    /* unless it is unexplained */
  gboolean is_linked; /* by a row of the links */
} TlWaitCause;

/* @wait is a subject for which tl_subject_is_wait() holds. */
TlWaitCause tl_wait_find_cause (TlSubject wait, const TlSnapshot *snapshot);

/* The row of the task that the wait is recorded to have waited for, or TL_NO_ROW. */
guint32 tl_wait_find_task (TlSubject wait, const TlSnapshot *snapshot);

/* The subject's recorded links, after the one from the cause of a wait. */
GArray *tl_subject_list_all_links (TlSubject subject, const TlSnapshot *snapshot);

/* The wait on the frame's own thread that takes a quarter of the frame or more, and has a cause; or nothing.
 */
TlSubject tl_frame_find_wait (TlSubject frame, const TlSnapshot *snapshot);
