/* The samples in each function, module, line, range of addresses or thread. */

#include <glib/gi18n.h>

#include "base/text/tl-error.h"
#include "reports/samples/tl-buckets.h"
#include "reports/tl-reports.h"

typedef struct
{
  TlBucket bucket;
  const char *thread;
  guint64 samples, weight, total_samples, total_weight;
  double share;
  TlSubject example;
  guint64 example_weight;
  guint32 last_sum; /* plus one; a stack counts once for a bucket, however often it passes through */
} Item;

typedef struct
{
  Item *item;
  guint32 thread;
} Memo;

typedef struct
{
  TlRun *run;
  TlBuckets buckets;
  gboolean by_thread;
  TlVector items;
  TlIdMap by_key;
  TlVector by_frame; /* a Memo of the item that each frame last had */
} Profiler;

static TlCell
get_address (gconstpointer item, TlRow *row)
{
  const TlBucket *bucket = &((const Item *) item)->bucket;
  gboolean is_used =
      !tl_table_omits_column (row->table, tl_schema_find_column (row->table->schema, "address"));

  return tl_cell_if (is_used && bucket->name[0] != '[', tl_cell_uint (bucket->number));
}

static TlCell
get_line (gconstpointer item, TlRow *row)
{
  const TlBucket *bucket = &((const Item *) item)->bucket;

  return tl_cell_if (bucket->file != NULL, tl_cell_uint (bucket->number));
}

static const TlColumnSpec columns[] = {
  { "name", N_ ("Name"), TL_UNIT_TEXT, TL_COLUMN_KEY | TL_COLUMN_NAME, TL_MEMBER (Item, bucket.name) },
  { "module", N_ ("Module"), TL_UNIT_TEXT, TL_COLUMN_KEY, TL_MEMBER (Item, bucket.module) },
  { "samples", N_ ("Samples"), TL_UNIT_COUNT, TL_COLUMN_METRIC | TL_COLUMN_SUMMED,
    TL_MEMBER (Item, samples) },
  { "weight", N_ ("Self"), TL_UNIT_DURATION, TL_COLUMN_METRIC | TL_COLUMN_SUMMED, TL_MEMBER (Item, weight) },
  { "total_samples", N_ ("Total Samples"), TL_UNIT_COUNT, TL_COLUMN_METRIC | TL_COLUMN_MINOR,
    TL_MEMBER (Item, total_samples) },
  { "total_weight", N_ ("Total"), TL_UNIT_DURATION, TL_COLUMN_METRIC, TL_MEMBER (Item, total_weight) },
  { "percent", N_ ("Self Share"), TL_UNIT_PERCENT, TL_COLUMN_METRIC | TL_COLUMN_STATISTIC,
    TL_MEMBER (Item, share) },
  { "thread", N_ ("Thread"), TL_UNIT_TEXT, TL_COLUMN_KEY, TL_MEMBER (Item, thread) },
  { "address", N_ ("Address"), TL_UNIT_ADDRESS, .get = get_address },
  { "file", N_ ("File"), TL_UNIT_TEXT, TL_COLUMN_MINOR, TL_MEMBER (Item, bucket.file) },
  { "line", N_ ("Line"), TL_UNIT_PLAIN, TL_COLUMN_MINOR, .get = get_line },
  { NULL },
};

static TlSubject
get_subject (const TlTable *table, gconstpointer item)
{
  return ((const Item *) item)->example;
}

static gboolean
check (const TlQuery *query, GError **error)
{
  return tl_bucket_options_read (&(TlBucketOptions){ 0 }, query, error);
}

static gboolean
needs_symbols (const TlSnapshot *snapshot, const TlQuery *query)
{
  TlBucketOptions options;

  return !tl_bucket_options_read (&options, query, NULL) || tl_bucket_kind_needs_symbols (options.kind)
         || tl_query_has (query, TL_OPTION_FUNCTION) || tl_query_has (query, TL_OPTION_MODULE);
}

static Item *
get_item (Profiler *self, guint32 bucket, guint32 thread)
{
  guint64 key = (self->by_thread ? (guint64) thread << 32 : 0) | bucket;
  gboolean is_new;
  Item *item = tl_vector_find_or_add (&self->items, &self->by_key, key, &is_new);

  if (is_new)
    *item = (Item){ .bucket = *tl_buckets_get (&self->buckets, bucket),
                    .thread = self->by_thread ? tl_buckets_name_thread (&self->buckets, thread) : NULL };
  return item;
}

static inline Item *
get_item_of_frame (Profiler *self, const TlNumberedFrame *frame, guint32 thread)
{
  Memo *memo;

  while (self->by_frame.len <= frame->index)
    tl_vector_append (&self->by_frame);
  memo = tl_vector_at (&self->by_frame, frame->index);
  if (memo->item == NULL || (self->by_thread && memo->thread != thread))
    *memo = (Memo){ get_item (self, tl_buckets_find_frame (&self->buckets, frame), thread), thread };
  return memo->item;
}

static void
add_to_total (Item *item, const TlSampleSum *sum, guint32 number, TlSubject example)
{
  if (item->last_sum == number)
    return;
  item->last_sum = number;
  item->total_samples += sum->count;
  item->total_weight += sum->weight;
  if (sum->weight >= item->example_weight)
    {
      item->example = example;
      item->example_weight = sum->weight;
    }
}

static void
add_sum (Profiler *self, const TlSampleSum *sum, guint32 number)
{
  const TlSnapshot *snapshot = self->run->snapshot;
  const TlSample *sample = tl_snapshot_get_sample (snapshot, sum->first);
  guint32 thread = tl_snapshot_get_sample_context (snapshot, sample->context)->thread;
  Item *item = get_item (self, tl_buckets_find_sample (&self->buckets, sample), thread);

  item->samples += sum->count;
  item->weight += sum->weight;
  if (!tl_buckets_covers_callers (&self->buckets))
    {
      add_to_total (item, sum, number,
                    tl_bucket_kind_is_of_threads (self->buckets.options.kind)
                        ? (TlSubject){ TL_SUBJECT_THREAD, thread }
                        : (TlSubject){ TL_SUBJECT_ADDRESS, tl_sample_get_address (sample, snapshot) });
      return;
    }
  for (guint32 stack = sum->stack; stack != 0; stack = tl_snapshot_get_stack_node (snapshot, stack)->caller)
    {
      guint32 address = tl_snapshot_get_stack_node (snapshot, stack)->address;
      const TlNumberedFrame *frame = tl_functions_get_frames (&self->buckets.functions, address);

      do
        add_to_total (get_item_of_frame (self, frame, thread), sum, number,
                      tl_numbered_frame_get_subject (frame, address));
      while (!frame++->is_last);
    }
}

static void
add_rows (Profiler *self, double cutoff)
{
  Item other = { { "[other]" } };
  guint64 all = 0;

  for (guint32 i = 0; i < self->items.len; i++)
    all += tl_vector_row (&self->items, Item, i)->weight;
  for (guint32 i = 0; i < self->items.len; i++)
    {
      Item *item = tl_vector_at (&self->items, i);

      item->share = 100.0 * (double) item->weight / (double) MAX (all, 1);
      if (item->share >= cutoff)
        {
          *tl_table_add (self->run->table, Item) = *item;
          continue;
        }
      other.total_samples = other.samples += item->samples;
      other.total_weight = other.weight += item->weight;
      other.share += item->share;
    }
  if (other.samples > 0)
    *tl_table_add (self->run->table, Item) = other;
}

static gboolean
check_patterns (Profiler *self, GError **error)
{
  const char *function = tl_query_get (self->run->query, TL_OPTION_FUNCTION),
             *module = tl_query_get (self->run->query, TL_OPTION_MODULE);

  if ((function == NULL && module == NULL)
      || tl_pool_get_n_ids (&self->buckets.buckets) > self->buckets.unknown + 1)
    return TRUE;
  g_set_error (error, TL_ERROR, TL_ERROR_NO_MATCH, _ ("no sample is in code that matches “%s”"),
               function != NULL ? function : module);
  return FALSE;
}

/* Functions that share a name are told apart by their files. */
static gboolean
has_namesakes (const TlTable *table)
{
  g_auto (TlPool) names;

  tl_pool_init (&names);
  for (guint32 i = 0; i < table->items.len; i++)
    {
      const Item *item = tl_vector_at (&table->items, i);
      const char *key[] = { item->bucket.name, item->bucket.module, item->thread };
      guint32 next_id = tl_pool_get_n_ids (&names);

      if (item->bucket.file != NULL && next_id > tl_pool_add (&names, key, sizeof key))
        return TRUE;
    }
  return FALSE;
}

static void
omit_columns (Profiler *self)
{
  TlBucketKind kind = self->buckets.options.kind;
  const struct
  {
    const char *name;
    gboolean is_used;
  } optional[] = {
    { "module", tl_bucket_kind_needs_symbols (kind) && kind != TL_BUCKET_BY_MODULE },
    { "total_samples", tl_buckets_covers_callers (&self->buckets) },
    { "total_weight", tl_buckets_covers_callers (&self->buckets) },
    { "thread", self->by_thread },
    { "address", kind == TL_BUCKET_BY_OFFSET || kind == TL_BUCKET_BY_ADDRESS },
    { "file",
      kind == TL_BUCKET_BY_LINE || (kind == TL_BUCKET_BY_FUNCTION && has_namesakes (self->run->table)) },
    { "line", FALSE },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (optional); i++)
    if (!optional[i].is_used)
      tl_table_omit_column (self->run->table, optional[i].name);
}

static void
profiler_clear (Profiler *self)
{
  tl_buckets_clear (&self->buckets);
  tl_vector_clear (&self->items);
  tl_vector_clear (&self->by_frame);
  tl_id_map_clear (&self->by_key);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Profiler, profiler_clear)

static gboolean
collect (TlRun *run, GError **error)
{
  g_auto (Profiler) self = { run, .by_thread = tl_query_has (run->query, TL_OPTION_BY_THREAD),
                             .by_frame = TL_VECTOR_INIT (Memo), .items = TL_VECTOR_INIT (Item) };
  g_auto (TlSampleSelection) selection = { 0 };
  g_auto (TlVector) sums = { 0 };
  const TlOptionValue *cutoff = tl_query_get_value (run->query, TL_OPTION_CUTOFF);

  if (!tl_buckets_init (&self.buckets, run, error) || !tl_sample_selection_init (&selection, run, error))
    return FALSE;
  sums = tl_sample_selection_sum (&selection, tl_buckets_get_keys (&self.buckets)
                                                  | (self.by_thread ? TL_SAMPLES_BY_CONTEXT : 0));
  for (guint32 i = 0; i < sums.len && !tl_run_should_stop (run, (guint64) i * 64); i++)
    add_sum (&self, tl_vector_at (&sums, i), i + 1);
  add_rows (&self, cutoff != NULL ? cutoff->percent : 0);
  omit_columns (&self);
  return check_patterns (&self, error);
}

const TlReport tl_profile_report = {
  .name = "profile",
  .title = N_ ("Table"),
  .summary = N_ ("The samples in each function, module, line or thread"),
  .schema = { columns, sizeof (Item), get_subject },
  .options = TL_TAKES_SAMPLES | TL_TAKES (BY) | TL_TAKES (BY_THREAD) | TL_TAKES (MODULE) | TL_TAKES (FUNCTION)
             | TL_TAKES (INLINES) | TL_TAKES (BUCKET_SIZE) | TL_TAKES (ADDRESSES) | TL_TAKES (CUTOFF),
  .default_sort = "weight",
  .needs_symbols = needs_symbols,
  .is_noisy = TRUE,
  .is_sampled = TRUE,
  .data = &tl_samples_table,
  .check = check,
  .run = collect,
};
