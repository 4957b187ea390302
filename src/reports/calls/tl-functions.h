/* Numbers the functions that addresses lie in, so that reports compare ids instead of names. */

#pragma once

#include "reports/calls/tl-callstack.h"

G_BEGIN_DECLS

#define TL_UNKNOWN_NAME "[unknown]"

/* Text lives as long as the run's table. */
typedef struct
{
  const char *name;
  const char *module; /* its base name, or NULL */

  /* What tells it from other functions of that name: the file and the line of its declaration, or with only a
   * symbol table no file and its offset. Both are 0 for one that the linker keeps unique. */
  const char *file;
  guint64 place;
} TlFunction;

typedef struct
{
  guint32 function;            /* from 1 */
  const TlSourceFrame *source; /* NULL without symbols */
  guint32 depth;               /* among all the frames of its address */
  guint32 index;               /* counts the frames as they are first asked for */
  guint8 is_inlined;
  guint8 is_skipped;
  guint8 is_last; /* the outermost of its address */
} TlNumberedFrame;

static inline TlSubject
tl_numbered_frame_get_subject (const TlNumberedFrame *frame, guint32 address)
{
  return (TlSubject){ TL_SUBJECT_ADDRESS, address, frame->depth };
}

typedef enum
{
  TL_FUNCTIONS_FILTERED = 1 << 0,   /* frames that --skip-frames matches are marked */
  TL_FUNCTIONS_NO_INLINES = 1 << 1, /* an address has only its outermost frame */
  TL_FUNCTIONS_BY_MODULE = 1 << 2,  /* the addresses of a module that have no name are one function */
} TlFunctionFlags;

typedef struct
{
  const TlRun *run;
  TlFunctionFlags flags;
  TlFrameFilter *filter;
  TlPool functions;
  TlArena arena;
  guint32 n_frames;
  const TlNumberedFrame **by_address;
} TlFunctions;

void tl_functions_init (TlFunctions *self, const TlRun *run, TlFunctionFlags flags);
void tl_functions_clear (TlFunctions *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (TlFunctions, tl_functions_clear)

/* The frames of an address, innermost first. They stay the same even if symbols arrive. */
const TlNumberedFrame *tl_functions_get_frames (TlFunctions *self, guint32 address);

static inline const TlFunction *
tl_functions_get (const TlFunctions *self, guint32 function)
{
  return tl_pool_get (&self->functions, function);
}

G_END_DECLS
