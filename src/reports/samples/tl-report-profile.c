/* The samples in each bucket of a code space. */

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
  TlRun *run;
  TlBuckets buckets;
  gboolean by_thread;
  TlVector items;
  TlIdMap by_key;
} Profiler;

static const TlColumnSpec columns[] = {
  { "name", N_ ("Name"), TL_UNIT_TEXT, TL_COLUMN_KEY | TL_COLUMN_NAME },
  { "module", N_ ("Module"), TL_UNIT_TEXT, TL_COLUMN_KEY },
  { "samples", N_ ("Samples"), TL_UNIT_COUNT, TL_COLUMN_METRIC },
  { "weight", N_ ("Self"), TL_UNIT_DURATION, TL_COLUMN_METRIC },
  { "total_samples", N_ ("Total Samples"), TL_UNIT_COUNT, TL_COLUMN_METRIC | TL_COLUMN_MINOR },
  { "total_weight", N_ ("Total"), TL_UNIT_DURATION, TL_COLUMN_METRIC },
  { "percent", N_ ("Self Share"), TL_UNIT_PERCENT, TL_COLUMN_METRIC | TL_COLUMN_STATISTIC },
  { "thread", N_ ("Thread"), TL_UNIT_TEXT, TL_COLUMN_KEY },
  { "address", N_ ("Address"), TL_UNIT_ADDRESS },
  { "file", N_ ("File"), TL_UNIT_TEXT, TL_COLUMN_MINOR },
  { "line", N_ ("Line"), TL_UNIT_PLAIN, TL_COLUMN_MINOR },
  { NULL },
};

static void
fill (const TlTable *table, gconstpointer data, TlRow *row)
{
  const Item *item = data;
  const TlBucket *bucket = &item->bucket;
  gboolean has_address = !tl_table_omits_column (table, tl_schema_find_column (table->schema, "address"))
                         && bucket->name[0] != '[';

  tl_row_set (row, tl_cell_text (bucket->name), tl_cell_text (bucket->module), tl_cell_uint (item->samples),
              tl_cell_uint (item->weight), tl_cell_uint (item->total_samples),
              tl_cell_uint (item->total_weight), tl_cell_real (item->share), tl_cell_text (item->thread),
              tl_cell_if (has_address, tl_cell_uint (bucket->number)), tl_cell_text (bucket->file),
              tl_cell_if (bucket->file != NULL, tl_cell_uint (bucket->number)));
}

static TlSubject
get_subject (const TlTable *table, gconstpointer item)
{
  return ((const Item *) item)->example;
}

static gboolean
read_cutoff (const TlQuery *query, double *percent, GError **error)
{
  const char *text = tl_query_get (query, TL_OPTION_CUTOFF);
  char *end = NULL;

  *percent = text != NULL ? g_ascii_strtod (text, &end) : 0;
  if (text == NULL
      || (end != text && (*end == '\0' || g_str_equal (end, "%")) && *percent >= 0 && *percent <= 100))
    return TRUE;
  g_set_error (error, TL_ERROR, TL_ERROR_USAGE, _ ("--cutoff takes a percentage, not “%s”."), text);
  return FALSE;
}

static gboolean
check (const TlQuery *query, GError **error)
{
  return tl_bucket_options_read (&(TlBucketOptions){ 0 }, query, error)
         && read_cutoff (query, &(double){ 0 }, error);
}

static gboolean
needs_symbols (const TlSnapshot *snapshot, const TlQuery *query)
{
  TlBucketOptions options;

  return !tl_bucket_options_read (&options, query, NULL) || options.kind <= TL_BUCKET_BY_OFFSET
         || tl_query_get (query, TL_OPTION_FUNCTION) != NULL
         || tl_query_get (query, TL_OPTION_MODULE) != NULL;
}

static Item *
get_item (Profiler *self, guint32 bucket, guint32 thread)
{
  guint64 key = (self->by_thread ? (guint64) thread << 32 : 0) | bucket;
  guint32 number = tl_id_map_lookup (&self->by_key, key);

  if (number == 0)
    {
      *tl_vector_add (&self->items, Item) =
          (Item){ *tl_buckets_get (&self->buckets, bucket),
                  self->by_thread ? tl_buckets_name_thread (&self->buckets, thread) : NULL };
      tl_id_map_insert (&self->by_key, key, number = self->items.len);
    }
  return tl_vector_at (&self->items, number - 1);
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
                    self->buckets.options.kind >= TL_BUCKET_BY_THREAD
                        ? (TlSubject){ TL_SUBJECT_THREAD, thread }
                        : (TlSubject){ TL_SUBJECT_ADDRESS, tl_sample_get_address (sample, snapshot) });
      return;
    }
  for (guint32 stack = sum->stack; stack != 0; stack = tl_snapshot_get_stack_node (snapshot, stack)->caller)
    {
      guint32 address = tl_snapshot_get_stack_node (snapshot, stack)->address;
      const TlNumberedFrame *frame = tl_functions_get_frames (&self->buckets.functions, address);

      do
        add_to_total (get_item (self, tl_buckets_find_frame (&self->buckets, frame), thread), sum, number,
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
    { "module", kind <= TL_BUCKET_BY_OFFSET && kind != TL_BUCKET_BY_MODULE },
    { "total_samples", kind <= TL_BUCKET_BY_LINE },
    { "total_weight", kind <= TL_BUCKET_BY_LINE },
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
  tl_id_map_clear (&self->by_key);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Profiler, profiler_clear)

static gboolean
collect (TlRun *run, GError **error)
{
  g_auto (Profiler) self = { run, .by_thread = tl_query_get (run->query, TL_OPTION_BY_THREAD) != NULL,
                             .items = TL_VECTOR_INIT (Item) };
  g_auto (TlSampleSelection) selection = { 0 };
  g_auto (TlVector) sums = { 0 };
  double cutoff;

  if (!read_cutoff (run->query, &cutoff, error) || !tl_buckets_init (&self.buckets, run, error)
      || !tl_sample_selection_init (&selection, run, error))
    return FALSE;
  sums = tl_sample_selection_sum (&selection, tl_buckets_get_keys (&self.buckets)
                                                  | (self.by_thread ? TL_SAMPLES_BY_CONTEXT : 0));
  for (guint32 i = 0; i < sums.len && !tl_run_should_stop (run, (guint64) i * 64); i++)
    add_sum (&self, tl_vector_at (&sums, i), i + 1);
  add_rows (&self, cutoff);
  omit_columns (&self);
  return check_patterns (&self, error);
}

const TlReport tl_profile_report = {
  .name = "profile",
  .title = N_ ("Table"),
  .summary = N_ ("The samples in each function, module, line or thread"),
  .schema = { columns, sizeof (Item), fill, get_subject },
  .options = TL_TAKES_SAMPLES | TL_TAKES (BY) | TL_TAKES (BY_THREAD) | TL_TAKES (MODULE) | TL_TAKES (FUNCTION)
             | TL_TAKES (INLINES) | TL_TAKES (BUCKET_SIZE) | TL_TAKES (ADDRESSES) | TL_TAKES (CUTOFF),
  .default_sort = "weight",
  .needs_symbols = needs_symbols,
  .is_noisy = TRUE,
  .is_sampled = TRUE,
  .has_data = tl_snapshot_has_samples,
  .check = check,
  .run = collect,
};
