/* Finds slices by name or argument, file operations by path, error or caller, samples by function, bookmarks
 * and log messages by text, and frames by number. Results are immutable. */

#pragma once

#include <gio/gio.h>

#include "model/tl-subject.h"

typedef struct _TlMatches TlMatches;

typedef enum
{
  TL_SEARCH_PART, /* a pattern, anywhere in the name */
  TL_SEARCH_EXACT,
  TL_SEARCH_FUNCTION, /* also the samples that have exactly this function in their callstacks */
} TlSearchMode;

/* The result is incomplete once @cancellable is cancelled. */
TlMatches *tl_matches_new (TlSnapshot *snapshot, const char *text, TlSearchMode mode,
                           GCancellable *cancellable);
TlMatches *tl_matches_ref (TlMatches *self);
void tl_matches_unref (TlMatches *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (TlMatches, tl_matches_unref)

guint64 tl_matches_get_count (const TlMatches *self);
/* Whether the text asks for a frame, as "#6" does. */
gboolean tl_matches_are_a_frame (const TlMatches *self);

/* Whether a slice with @item matches, on a track of this kind. */
gboolean tl_matches_take_item (const TlMatches *self, const TlTrackType *type, guint32 item);

/* Whether a slice of the lane matches only by its arguments, which its item does not tell. */
gboolean tl_matches_take_arguments (const TlMatches *self, guint track, guint lane, guint32 ordinal);

/* The matches in one lane, so that they can be drawn however small they are. It is NULL when there are none,
 * or so many in the trace that they were not kept. */
const TlLaneView *tl_matches_get_lane (const TlMatches *self, guint track, guint lane);

typedef struct
{
  TlSubject subject;
  guint64 rank; /* in order of time, from 1 */
} TlMatch;

/* The match after or before @from, wrapping around. If @from is no slice, bookmark or message, it starts at
 * @time. */
TlMatch tl_matches_step (const TlMatches *self, TlSubject from, TlTime time, gboolean backwards,
                         GCancellable *cancellable);
