/* For profiles that add up the samples of each stack, and so have neither times nor threads. */

#pragma once

#include "model/tl-samples.h"
#include "readers/tl-feed.h"

G_BEGIN_DECLS

void tl_stack_sums_begin (TlTrace *trace);

/* A sum of zero is left out. @stack is 0 if the file gives none. */
void tl_stack_sums_add (TlTrace *trace, guint32 event, guint32 stack, guint64 weight);

/* Refuses a profile that has no samples. */
gboolean tl_stack_sums_finish (TlFeed *feed, GError **error);

G_END_DECLS
