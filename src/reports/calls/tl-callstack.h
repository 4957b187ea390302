/* Callstacks as people read them: inlined calls expanded, and the allocator's own frames marked. */

#pragma once

#include "model/tl-code.h"
#include "query/tl-report.h"

/* Patterns for the functions and source files that are never the caller that matters. */
typedef GPtrArray TlFrameFilter;

TlFrameFilter *tl_frame_filter_new (const char *const *patterns);
TlFrameFilter *tl_frame_filter_new_for_query (const TlQuery *query);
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
GArray *tl_stack_list_frames (const TlSnapshot *snapshot, guint32 innermost, const TlFrameFilter *filter);

/* The function, or else the module and offset. */
char *tl_call_frame_dup_name (const TlCallFrame *frame, const TlSnapshot *snapshot);

static inline gboolean
tl_call_frame_is_named (const TlCallFrame *frame)
{
  return frame->source != NULL && frame->source->function != NULL;
}

/* "Mesh.cpp:12", or NULL without a @file. */
char *tl_dup_location (const char *file, guint32 line);

typedef enum
{
  TL_CALLER_FUNCTION,
  TL_CALLER_LOCATION,
  TL_CALLER_WITH_LINE, /* both */
} TlCallerName;

/* Names the innermost frame that is not skipped, and remembers the verdict on each address. */
typedef struct
{
  const TlRun *run;
  TlFrameFilter *filter;
  gboolean skips_runtime;
  TlIdMap by_address;
} TlCallerFinder;

TlCallerFinder tl_caller_finder_make (const TlRun *run);
/* This one also skips the C and C++ libraries, through which every program reaches its files. */
TlCallerFinder tl_caller_finder_make_for_files (const TlRun *run);
void tl_caller_finder_clear (TlCallerFinder *self);
/* Returns an id among the table's strings, or 0. When every frame is skipped, the outermost stands. */
guint32 tl_caller_finder_find (TlCallerFinder *self, guint32 callstack, TlCallerName name);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (TlCallerFinder, tl_caller_finder_clear)
