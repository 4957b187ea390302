/* Callstacks as people read them: inlined calls expanded, and the allocator's own frames marked. */

#pragma once

#include "model/tl-code.h"

/* Patterns for the functions and source files that are never the caller that matters. */
typedef GPtrArray TlFrameFilter;

TlFrameFilter *tl_frame_filter_new (const char *const *patterns);
void tl_frame_filter_free (TlFrameFilter *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (TlFrameFilter, tl_frame_filter_free)

typedef struct
{
  const TlAddress *address;
  const TlSourceFrame *source; /* NULL without symbols */
  gboolean is_inlined;
  gboolean is_skipped;
} TlCallFrame;

/* Appends the TlCallFrames of one address, innermost first. @filter may be NULL. */
void tl_address_append_frames (const TlAddress *address, const TlFrameFilter *filter, GArray *frames);

/* Returns TlCallFrames, innermost first. */
GArray *tl_callstack_list_frames (const TlSnapshot *snapshot, guint32 callstack, const TlFrameFilter *filter);

/* The function, or else the module and offset. */
char *tl_call_frame_dup_name (const TlCallFrame *frame, const TlSnapshot *snapshot);

/* Names the innermost frame that is not skipped, and remembers the verdict on each address. */
typedef struct
{
  const TlSnapshot *snapshot;
  TlFrameFilter *filter;
  TlPool *names;
  TlIdMap by_address;
} TlCallerFinder;

void tl_caller_finder_clear (TlCallerFinder *self);

/* Returns an id in `names`, or 0. When every frame is skipped, the outermost stands. */
guint32 tl_caller_finder_find (TlCallerFinder *self, guint32 callstack);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (TlCallerFinder, tl_caller_finder_clear)
