/* Which functions the sampled stacks have directly above, and directly below, each function. */

#include <glib/gi18n.h>

#include "reports/samples/tl-sample-selection.h"
#include "reports/tl-reports.h"

#define OPTIONS (TL_TAKES_SAMPLES | TL_TAKES (FUNCTION) | TL_TAKES (MODULE) | TL_TAKES (INLINES))

typedef struct
{
  TlFunction neighbour;
  const char *function;
  gboolean is_inlined; /* the inner of the two */
  guint64 samples;
  guint64 weight;
  TlSubject example;
  guint32 last_sum; /* plus one, so that recursion counts once */
} Call;

typedef struct
{
  const TlNumberedFrame *frame; /* NULL past either end of the stack */
  guint32 address;
} Place;

typedef struct
{
  TlRun *run;
  gboolean lists_callers;
  TlFunctions *functions;
  TlFunctionMatcher *matcher;
  TlIdMap *rows;
} Finder;

#define COLUMNS(title)                                                                                       \
  {                                                                                                          \
    { "name", title, TL_UNIT_TEXT, TL_COLUMN_KEY | TL_COLUMN_NAME, TL_MEMBER (Call, neighbour.name) },       \
        { "module", N_ ("Module"), TL_UNIT_TEXT, TL_COLUMN_KEY | TL_COLUMN_MINOR,                            \
          TL_MEMBER (Call, neighbour.module) },                                                              \
        { "function", N_ ("Function"), TL_UNIT_TEXT, TL_COLUMN_KEY | TL_COLUMN_MINOR,                        \
          TL_MEMBER (Call, function) },                                                                      \
        { "inlined", N_ ("Inlined"), TL_UNIT_BOOLEAN, TL_MEMBER (Call, is_inlined) },                        \
        { "samples", N_ ("Samples"), TL_UNIT_COUNT, TL_COLUMN_METRIC | TL_COLUMN_MINOR,                      \
          TL_MEMBER (Call, samples) },                                                                       \
        { "weight", N_ ("Total"), TL_UNIT_DURATION, TL_COLUMN_METRIC, TL_MEMBER (Call, weight) }, { NULL },  \
  }

static const TlColumnSpec caller_columns[] = COLUMNS (N_ ("Caller"));
static const TlColumnSpec callee_columns[] = COLUMNS (N_ ("Callee"));

static TlSubject
get_subject (const TlTable *table, gconstpointer item)
{
  return ((const Call *) item)->example;
}

static void
add_call (Finder *self, Place inner, Place outer, const TlSampleSum *sum, guint32 number)
{
  Place own = self->lists_callers ? inner : outer, other = self->lists_callers ? outer : inner;
  TlTable *table = self->run->table;
  gboolean is_new;
  guint64 key;
  Call *call;

  if (own.frame == NULL || !tl_function_matcher_takes (self->matcher, own.frame->function))
    return;
  key = (guint64) own.frame->function << 32 | (other.frame != NULL ? other.frame->function : 0);
  call = tl_vector_find_or_add (&table->items, self->rows, key, &is_new);
  if (is_new)
    *call = (Call){
      other.frame != NULL ? *tl_functions_get (self->functions, other.frame->function)
                          : (TlFunction){ self->lists_callers ? "[top]" : "[self]" },
      tl_functions_get (self->functions, own.frame->function)->name,
      .example =
          other.frame != NULL ? tl_numbered_frame_get_subject (other.frame, other.address) : TL_NO_SUBJECT,
    };
  call->is_inlined |= inner.frame != NULL && inner.frame->is_inlined;
  call->samples += call->last_sum != number ? sum->count : 0;
  call->weight += call->last_sum != number ? sum->weight : 0;
  call->last_sum = number;
}

static void
add_sum (Finder *self, const TlSampleSum *sum, guint32 number)
{
  const TlSnapshot *snapshot = self->run->snapshot;
  Place inner = { 0 }, outer;

  for (guint32 stack = sum->stack; stack != 0; stack = tl_snapshot_get_stack_node (snapshot, stack)->caller)
    {
      outer.address = tl_snapshot_get_stack_node (snapshot, stack)->address;
      outer.frame = tl_functions_get_frames (self->functions, outer.address);
      for (gboolean is_last = FALSE; !is_last; outer.frame++)
        {
          is_last = outer.frame->is_last;
          add_call (self, inner, outer, sum, number);
          inner = outer;
        }
    }
  add_call (self, inner, (Place){ 0 }, sum, number);
}

static gboolean
collect (TlRun *run, GError **error)
{
  gboolean lists_callers = run->table->schema->columns == caller_columns;
  g_auto (TlSampleSelection) selection = { 0 };
  g_auto (TlFunctions) functions = { 0 };
  g_auto (TlFunctionMatcher) matcher = { 0 };
  g_auto (TlIdMap) rows = { 0 };
  g_auto (TlVector) sums = { 0 };
  TlFunctionFlags flags;

  if (!tl_query_get_function_flags (run->query, TRUE, &flags, error)
      || !tl_sample_selection_init (&selection, run, error))
    return FALSE;
  tl_functions_init (&functions, run, flags);
  matcher = tl_function_matcher_make (&functions);
  sums = tl_sample_selection_sum (&selection, TL_SAMPLES_BY_STACK);
  for (guint32 i = 0; i < sums.len && !tl_run_should_stop (run, (guint64) i * 64); i++)
    add_sum (&(Finder){ run, lists_callers, &functions, &matcher, &rows }, tl_vector_at (&sums, i), i + 1);
  return TRUE;
}

const TlReport tl_function_callers_report = {
  .name = "function-callers",
  .title = N_ ("Callers"),
  .summary = N_ ("The samples that a function has under each of its callers"),
  .schema = { caller_columns, sizeof (Call), get_subject },
  .options = OPTIONS,
  .default_sort = "weight",
  .needs_symbols = tl_report_always,
  .data = &tl_samples_table,
  .run = collect,
};

const TlReport tl_function_callees_report = {
  .name = "function-callees",
  .title = N_ ("Callees"),
  .summary = N_ ("The samples that a function has in each function that it calls"),
  .schema = { callee_columns, sizeof (Call), get_subject },
  .options = OPTIONS,
  .default_sort = "weight",
  .needs_symbols = tl_report_always,
  .data = &tl_samples_table,
  .run = collect,
};
