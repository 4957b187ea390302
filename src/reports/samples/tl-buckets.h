/* Maps a sample, or a frame of its stack, to a bucket such as its function. Buckets are numbered from 1. */

#pragma once

#include "reports/samples/tl-sample-selection.h"

G_BEGIN_DECLS

typedef enum
{
  TL_BUCKET_BY_FUNCTION,
  TL_BUCKET_BY_MODULE,
  TL_BUCKET_BY_LINE,
  TL_BUCKET_BY_OFFSET, /* into a function */
  TL_BUCKET_BY_ADDRESS,
  TL_BUCKET_BY_THREAD,
  TL_BUCKET_BY_COMMAND,
  TL_BUCKET_BY_PROCESS,
} TlBucketKind;

static inline gboolean
tl_bucket_kind_is_of_threads (TlBucketKind kind)
{
  return kind == TL_BUCKET_BY_THREAD || kind == TL_BUCKET_BY_COMMAND || kind == TL_BUCKET_BY_PROCESS;
}

static inline gboolean
tl_bucket_kind_needs_symbols (TlBucketKind kind)
{
  return kind != TL_BUCKET_BY_ADDRESS && !tl_bucket_kind_is_of_threads (kind);
}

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
  TlBucketKind kind;
  TlFunctionFlags flags;
  guint64 bucket_size;
  guint64 first_address;
  guint64 last_address;
} TlBucketOptions;

gboolean tl_bucket_options_read (TlBucketOptions *self, const TlQuery *query, GError **error);

typedef struct
{
  TlBucketOptions options;
  TlFunctions functions;
  TlFunctionMatcher matcher;
  TlPool buckets;
  guint32 unknown; /* takes what no other covers */
  TlVector by_frame;
  TlIdMap namesakes; /* how many threads have each name */
} TlBuckets;

gboolean tl_buckets_init (TlBuckets *self, const TlRun *run, GError **error);
void tl_buckets_clear (TlBuckets *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (TlBuckets, tl_buckets_clear)

/* Whether a sample's callers have buckets too. */
static inline gboolean
tl_buckets_covers_callers (const TlBuckets *self)
{
  return tl_bucket_kind_needs_symbols (self->options.kind) && self->options.kind != TL_BUCKET_BY_OFFSET;
}

/* What decides a sample's bucket. */
TlSampleKeys tl_buckets_get_keys (const TlBuckets *self);

guint32 tl_buckets_find_frame (TlBuckets *self, const TlNumberedFrame *frame);
guint32 tl_buckets_find_sample (TlBuckets *self, const TlSample *sample);
/* A thread's name, with its id if another has the same. */
const char *tl_buckets_name_thread (TlBuckets *self, guint32 thread);

static inline const TlBucket *
tl_buckets_get (const TlBuckets *self, guint32 bucket)
{
  return tl_pool_get (&self->buckets, bucket);
}

G_END_DECLS
