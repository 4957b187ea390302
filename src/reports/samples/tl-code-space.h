/* A code space maps a sample, or a frame of its stack, to a bucket. Buckets are numbered from 1. */

#pragma once

#include "reports/samples/tl-sample-selection.h"

G_BEGIN_DECLS

typedef enum
{
  TL_SPACE_FUNCTION,
  TL_SPACE_MODULE,
  TL_SPACE_LINE,
  TL_SPACE_OFFSET, /* into a function */
  TL_SPACE_ADDRESS,
  TL_SPACE_THREAD,
  TL_SPACE_COMMAND,
  TL_SPACE_PROCESS,
} TlSpaceKind;

/* Buckets are interned by their bytes, so there must be no padding here. Text lives as long as the table. */
typedef struct
{
  const char *name;
  const char *module;
  const char *file;
  guint64 number; /* a line, an address or an offset */
} TlBucket;

typedef struct
{
  TlSpaceKind kind;
  TlFunctionFlags flags;
  guint64 bucket_size;
  guint64 first_address;
  guint64 last_address;
} TlSpaceOptions;

gboolean tl_space_options_read (TlSpaceOptions *self, const TlQuery *query, GError **error);

typedef struct
{
  TlSpaceOptions options;
  TlFunctions functions;
  TlFunctionMatcher matcher;
  TlPool buckets;
  guint32 unknown; /* takes what no other covers */
  TlColumn by_frame;
  TlIdMap namesakes; /* how many threads have each name */
} TlCodeSpace;

gboolean tl_code_space_init (TlCodeSpace *self, const TlRun *run, GError **error);
void tl_code_space_clear (TlCodeSpace *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (TlCodeSpace, tl_code_space_clear)

/* Whether a sample's callers have buckets too. */
static inline gboolean
tl_code_space_covers_callers (const TlCodeSpace *self)
{
  return self->options.kind <= TL_SPACE_LINE;
}

/* What decides a sample's bucket. */
TlSampleKeys tl_code_space_get_keys (const TlCodeSpace *self);

guint32 tl_code_space_find_frame (TlCodeSpace *self, const TlNumberedFrame *frame);
guint32 tl_code_space_find_sample (TlCodeSpace *self, const TlSample *sample);
/* A thread's name, with its id if another has the same. */
const char *tl_code_space_name_thread (TlCodeSpace *self, guint32 thread);

static inline const TlBucket *
tl_code_space_get (const TlCodeSpace *self, guint32 bucket)
{
  return tl_pool_get (&self->buckets, bucket);
}

G_END_DECLS
