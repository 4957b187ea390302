/* The metadata stacks as a tree, or grouped by their fields, with the work that was done under each. */

#include "base/system/tl-pages.h"
#include "model/tl-arguments.h"
#include "model/tl-metadata.h"
#include "reports/memory/tl-metadata-work.h"
#include "reports/tl-group-keys.h"
#include "reports/tl-reports.h"

#include <glib/gi18n.h>

static const TlGroupKey *const keys[] = { &tl_by_metadata,      &tl_by_asset, &tl_by_class, &tl_by_package,
                                          &tl_by_metadata_type, &tl_by_field, NULL };

typedef struct
{
  TlGroup group;
  const char *type;
  const char *text;
  guint32 value; /* the one that it stands for, or 0 for a group of several */
  TlMetadataWork work;
} Item;

static const TlColumnSpec columns[] = {
  { "depth", N_ ("Depth"), TL_UNIT_PLAIN, TL_COLUMN_DEPTH | TL_COLUMN_MINOR, TL_MEMBER (Item, group.depth) },
  { "type", N_ ("Type"), TL_UNIT_TEXT, TL_COLUMN_KEY, TL_MEMBER (Item, type) },
  { "value", N_ ("Value"), TL_UNIT_TEXT, TL_COLUMN_KEY | TL_COLUMN_NAME, TL_MEMBER (Item, text) },
  { "allocations", N_ ("Allocations"), TL_UNIT_COUNT, TL_COLUMN_METRIC | TL_COLUMN_SUMMED,
    TL_MEMBER (Item, work.allocations) },
  { "bytes", N_ ("Allocated"), TL_UNIT_BYTES, TL_COLUMN_METRIC | TL_COLUMN_SUMMED,
    TL_MEMBER (Item, work.bytes) },
  { "file_ops", N_ ("File Operations"), TL_UNIT_COUNT, TL_COLUMN_METRIC | TL_COLUMN_SUMMED,
    TL_MEMBER (Item, work.file_ops) },
  { "read_bytes", N_ ("Read"), TL_UNIT_BYTES, TL_COLUMN_METRIC | TL_COLUMN_SUMMED,
    TL_MEMBER (Item, work.read_bytes) },
  { "live_bytes", N_ ("Live"), TL_UNIT_BYTES, TL_COLUMN_METRIC | TL_COLUMN_SUMMED,
    TL_MEMBER (Item, work.live_bytes) },
  { "file_ns", N_ ("File Time"), TL_UNIT_DURATION, TL_COLUMN_METRIC, TL_MEMBER (Item, work.file_time) },
  { NULL },
};

static TlSubject
get_subject (const TlTable *table, gconstpointer data)
{
  const Item *item = data;

  return item->value != 0 ? (TlSubject){ TL_SUBJECT_METADATA, item->value } : TL_NO_SUBJECT;
}

static gboolean
check (const TlQuery *query, GError **error)
{
  g_auto (TlGroupBy) groups = { 0 };

  return tl_group_by_read (&groups, keys, query, error);
}

/* Stacks whose values read the same are one row. With a filter, only the paths to what it takes are rows. */
static void
add_stacks (TlRun *run, TlGroupBy *groups, const TlMetadataWork *by_stack)
{
  const TlTrace *trace = run->snapshot->trace;
  guint32 n_stacks = run->snapshot->metadata_stacks.len;
  tl_autopages Item **items = tl_pages_new (Item *, n_stacks);
  tl_autopages guint8 *is_listed = tl_pages_new (guint8, n_stacks);
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint32 i = n_stacks; i-- > 1;)
    if ((is_listed[i] |= tl_filters_take_metadata (&run->filters, i)))
      is_listed[tl_trace_get_metadata_stack (trace, i)->parent] = TRUE;

  for (guint32 i = 1; i < n_stacks && !tl_run_should_stop (run, i); i++)
    {
      const TlMetadataStack *stack = tl_trace_get_metadata_stack (trace, i);
      const TlMetadataValue *value = tl_trace_get_metadata_value (trace, stack->value);

      if (!is_listed[i])
        continue;

      tl_trace_append_metadata_value (trace, stack->value, g_string_truncate (text, 0));
      items[i] = tl_group_by_enter_below (groups, (TlGroup *) items[stack->parent],
                                          tl_table_add_string (run->table, text->str));
      tl_trace_append_arguments (trace, value->fields, g_string_truncate (text, 0));
      items[i]->type = tl_trace_get_metadata_type_name (trace, value->type);
      items[i]->text = tl_pool_intern (&run->table->strings, text->str);
      items[i]->value = stack->value;
      tl_metadata_work_add (&items[i]->work, &by_stack[i]);
    }
}

static void
add_groups (TlRun *run, TlGroupBy *groups, const TlMetadataWork *by_stack)
{
  for (guint32 i = 1; i < run->snapshot->metadata_stacks.len && !tl_run_should_stop (run, i); i++)
    if (by_stack[i].allocations + by_stack[i].file_ops > 0)
      {
        Item *innermost = tl_group_by_enter (groups, (guint32[TL_N_FACETS]){ [TL_FACET_METADATA] = i });

        tl_metadata_work_add (&innermost->work, &by_stack[i]);
        for (Item *item = innermost; item != NULL; item = (Item *) item->group.parent)
          {
            item->type = tl_pool_intern (&run->table->strings, groups->levels[item->group.depth].text);
            item->text = item->group.name;
          }
      }
}

static gboolean
collect (TlRun *run, GError **error)
{
  tl_autopages TlMetadataWork *by_stack = tl_run_count_metadata_work (run);
  g_auto (TlGroupBy) groups = { 0 };

  if (!tl_group_by_read (&groups, keys, run->query, error))
    return FALSE;

  tl_group_by_start (&groups, run, sizeof (Item), NULL);
  (groups.n_levels == 1 && groups.levels[0].key == &tl_by_metadata ? add_stacks : add_groups) (run, &groups,
                                                                                               by_stack);

  /* A group is made after its parent, so going backwards brings each sum all the way up. */
  for (guint32 i = groups.groups.len; i-- > 0;)
    {
      const Item *item = tl_vector_at (&groups.groups, i);

      if (item->group.parent != NULL)
        tl_metadata_work_add (&((Item *) item->group.parent)->work, &item->work);
    }

  tl_group_by_finish (&groups, NULL);
  tl_run_omit_unrecorded_work (run);
  return TRUE;
}

const TlReport tl_metadata_tree_report = {
  .name = "metadata-tree",
  .title = N_ ("Tree"),
  .summary = N_ ("The work done under each metadata stack, below its parent"),
  .schema = { columns, sizeof (Item), get_subject },
  .options = TL_TAKES_METADATA_WORK | TL_TAKES (BY),
  .default_sort = "bytes",
  .data = &tl_metadata_types_table,
  .check = check,
  .run = collect,
};
