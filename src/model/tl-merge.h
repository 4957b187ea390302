/* Puts several recordings of one run on one timeline. */

#pragma once

#include <gio/gio.h>

#include "model/tl-snapshot.h"

G_BEGIN_DECLS

typedef struct
{
  TlSnapshot *recording; /* complete, and of a trace with one source */
  gboolean has_offset;   /* the user's, which outranks the clocks */
  gint64 offset;         /* from the origin of the main recording to the origin of this one */
} TlAddition;

/* Appends the rows and tracks of each addition to @trace, on the trace's clock. A recording that shares no
 * clock with the others starts at the trace's origin, with a warning. Errors name the recording. */
gboolean tl_trace_merge (TlTrace *trace, const TlAddition *additions, guint n_additions,
                         GCancellable *cancellable, GError **error);

G_END_DECLS
