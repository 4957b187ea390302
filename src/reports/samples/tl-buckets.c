#include "reports/samples/tl-buckets.h"

#include <glib/gi18n.h>

#include "base/text/tl-error.h"
#include "base/text/tl-scan.h"
#include "base/text/tl-units.h"

#define DEFAULT_N_BUCKETS 100

static const char *const kinds[] = { "function", "module",  "line",    "offset", "address",
                                     "thread",   "command", "process", NULL };

static void
take_addresses (TlBucketOptions *self, guint64 first, guint64 end)
{
  self->first_address = first;
  self->last_address = end - 1;
  self->bucket_size = (guint64) 1 << (g_bit_storage (MAX ((end - first) / DEFAULT_N_BUCKETS, 1)) - 1);
}

gboolean
tl_bucket_options_read (TlBucketOptions *self, const TlQuery *query, GError **error)
{
  const TlOptionValue *addresses = tl_query_get_value (query, TL_OPTION_ADDRESSES);
  const TlOptionValue *size = tl_query_get_value (query, TL_OPTION_BUCKET_SIZE);

  *self = (TlBucketOptions){ .bucket_size = 1, .last_address = G_MAXUINT64 };
  if (!tl_query_get_choice (query, TL_OPTION_BY, kinds, &self->kind, error))
    return FALSE;
  if (addresses != NULL)
    take_addresses (self, addresses->addresses.first, addresses->addresses.end);
  if (size != NULL)
    self->bucket_size = size->number;
  if (!tl_query_has (query, TL_OPTION_BY) && (addresses != NULL || size != NULL))
    self->kind = tl_query_has (query, TL_OPTION_FUNCTION) && addresses == NULL ? TL_BUCKET_BY_OFFSET
                                                                               : TL_BUCKET_BY_ADDRESS;

  if (self->bucket_size == 0 || (addresses != NULL && self->kind != TL_BUCKET_BY_ADDRESS)
      || (size != NULL && self->kind != TL_BUCKET_BY_ADDRESS && self->kind != TL_BUCKET_BY_OFFSET))
    {
      g_set_error_literal (
          error, TL_ERROR, TL_ERROR_USAGE,
          _ ("--addresses goes with --by address, and a --bucket-size above 0 with --by address or offset."));
      return FALSE;
    }
  return tl_query_get_function_flags (query, self->kind == TL_BUCKET_BY_LINE, &self->flags, error);
}

static guint32
intern (TlBuckets *self, TlBucket bucket)
{
  TlPool *strings = &self->functions.run->table->strings;

  bucket.name = tl_pool_intern (strings, bucket.name);
  bucket.file = tl_pool_intern (strings, bucket.file);
  return tl_pool_add (&self->buckets, &bucket, sizeof bucket);
}

gboolean
tl_buckets_init (TlBuckets *self, const TlRun *run, GError **error)
{
  if (!tl_bucket_options_read (&self->options, run->query, error))
    return FALSE;
  tl_functions_init (&self->functions, run, self->options.flags);
  self->matcher = tl_function_matcher_make (&self->functions);
  tl_pool_init (&self->buckets);
  self->by_frame = TL_VECTOR_INIT (guint32);
  self->unknown = intern (self, (TlBucket){ TL_UNKNOWN_NAME });
  for (guint i = 0; i < run->snapshot->threads.len; i++)
    {
      guint64 name = (guintptr) tl_snapshot_get_thread (run->snapshot, i)->name;

      tl_id_map_insert (&self->namesakes, name, tl_id_map_lookup (&self->namesakes, name) + 1);
    }
  return TRUE;
}

void
tl_buckets_clear (TlBuckets *self)
{
  tl_function_matcher_clear (&self->matcher);
  tl_functions_clear (&self->functions);
  tl_pool_clear (&self->buckets);
  tl_vector_clear (&self->by_frame);
  tl_id_map_clear (&self->namesakes);
}

TlSampleKeys
tl_buckets_get_keys (const TlBuckets *self)
{
  gboolean has_patterns = self->matcher.function != NULL || self->matcher.module != NULL;

  if (tl_bucket_kind_is_of_threads (self->options.kind))
    return TL_SAMPLES_BY_CONTEXT | (has_patterns ? TL_SAMPLES_BY_STACK : 0);
  return self->options.kind == TL_BUCKET_BY_ADDRESS ? TL_SAMPLES_BY_PC : TL_SAMPLES_BY_STACK;
}

static guint32
classify_frame (TlBuckets *self, const TlNumberedFrame *frame)
{
  const TlFunction *function = tl_functions_get (&self->functions, frame->function);
  g_autofree char *location = NULL;

  if (!tl_function_matcher_takes (&self->matcher, frame->function))
    return self->unknown;
  if (self->options.kind == TL_BUCKET_BY_MODULE)
    return function->module != NULL ? intern (self, (TlBucket){ function->module, function->module })
                                    : self->unknown;
  if (frame->source == NULL)
    return self->unknown;
  if (self->options.kind == TL_BUCKET_BY_FUNCTION)
    return intern (self, (TlBucket){ function->name, function->module, function->file, function->place });
  location = frame->source->line != 0 ? tl_dup_location (frame->source->file, frame->source->line) : NULL;
  return location != NULL ? intern (
             self, (TlBucket){ location, function->module, frame->source->file, frame->source->line })
                          : self->unknown;
}

guint32
tl_buckets_find_frame (TlBuckets *self, const TlNumberedFrame *frame)
{
  guint32 *bucket;

  while (self->by_frame.len <= frame->index)
    tl_vector_append (&self->by_frame);
  bucket = tl_vector_at (&self->by_frame, frame->index);
  if (*bucket == 0)
    *bucket = classify_frame (self, frame);
  return *bucket;
}

static guint32
classify_offset (TlBuckets *self, const TlSymbol *symbol, const TlNumberedFrame *frame)
{
  const TlFunction *function;
  g_autofree char *name = NULL;
  guint64 offset;

  while (!frame->is_last)
    frame++;
  if (symbol == NULL || symbol->function_offset == 0 || frame->source == NULL)
    return self->unknown;
  function = tl_functions_get (&self->functions, frame->function);
  offset = (symbol->function_offset - 1) / self->options.bucket_size * self->options.bucket_size;
  name = g_strdup_printf ("%s+0x%" G_GINT64_MODIFIER "x", function->name, offset);
  return intern (self, (TlBucket){ name, function->module, .number = offset });
}

static guint32
classify_address (TlBuckets *self, guint64 address)
{
  const TlBucketOptions *options = &self->options;
  g_autofree char *name = NULL;

  if (address < options->first_address || address > options->last_address)
    return self->unknown;
  address -= (address - options->first_address) % options->bucket_size;
  name = g_strdup_printf ("0x%" G_GINT64_MODIFIER "x", address);
  return intern (self, (TlBucket){ name, .number = address });
}

const char *
tl_buckets_name_thread (TlBuckets *self, guint32 index)
{
  const TlThread *thread = tl_snapshot_get_thread (self->functions.run->snapshot, index);
  g_autofree char *name = NULL;

  if (tl_id_map_lookup (&self->namesakes, (guintptr) thread->name) == 1)
    return thread->name;
  name = g_strdup_printf ("%s (%" G_GUINT64_FORMAT ")", thread->name, thread->id);
  return tl_pool_intern (&self->functions.run->table->strings, name);
}

guint32
tl_buckets_find_sample (TlBuckets *self, const TlSample *sample)
{
  const TlSnapshot *snapshot = self->functions.run->snapshot;
  const TlSampleContext *context = tl_snapshot_get_sample_context (snapshot, sample->context);
  guint32 address = tl_sample_get_address (sample, snapshot);
  const TlNumberedFrame *frame = tl_functions_get_frames (&self->functions, address);

  if (!tl_function_matcher_takes (&self->matcher, frame->function))
    return self->unknown;
  switch (self->options.kind)
    {
    case TL_BUCKET_BY_OFFSET:
      return classify_offset (self, tl_snapshot_get_address (snapshot, address)->symbol, frame);
    case TL_BUCKET_BY_ADDRESS:
      return classify_address (self, sample->pc);
    case TL_BUCKET_BY_THREAD:
      return intern (self, (TlBucket){ tl_buckets_name_thread (self, context->thread) });
    case TL_BUCKET_BY_COMMAND:
      return intern (self, (TlBucket){ tl_snapshot_get_text (snapshot, context->command) });
    case TL_BUCKET_BY_PROCESS:
      return intern (self, (TlBucket){ tl_snapshot_get_thread_process (snapshot, context->thread)->title });
    default:
      return tl_buckets_find_frame (self, frame);
    }
}
