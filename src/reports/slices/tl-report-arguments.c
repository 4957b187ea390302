/* The keys that slices have arguments for, which `timers --by arg:KEY` takes. */

#include <glib/gi18n.h>

#include "model/tl-arguments.h"
#include "reports/tl-reports.h"

typedef struct
{
  const char *key;
  guint64 n_slices;
  const char *example;
  TlSubject first;
} Item;

static const TlColumnSpec columns[] = {
  { "key", N_ ("Argument"), TL_UNIT_TEXT, TL_COLUMN_KEY | TL_COLUMN_NAME, TL_MEMBER (Item, key) },
  { "slices", N_ ("Slices"), TL_UNIT_COUNT, TL_COLUMN_METRIC, TL_MEMBER (Item, n_slices) },
  { "example", N_ ("Example"), TL_UNIT_TEXT, TL_MEMBER (Item, example) },
  { NULL },
};

static TlSubject
get_subject (const TlTable *table, gconstpointer item)
{
  return ((const Item *) item)->first;
}

static gboolean
has_data (const TlSnapshot *snapshot)
{
  for (guint i = 0; i < snapshot->tracks->len; i++)
    {
      const TlTrackView *track = tl_snapshot_get_track (snapshot, i);

      for (guint lane = 0; lane < track->n_lanes && tl_track_view_has_labels (track); lane++)
        if (track->lanes[lane].arguments.len > 0)
          return TRUE;
    }

  return FALSE;
}

static void
add_fields (TlRun *run, TlIdMap *by_key, TlArguments set, TlSubject slice)
{
  g_autoptr (GArray) fields = tl_trace_list_arguments (run->snapshot->trace, set);

  for (guint i = 0; i < fields->len; i++)
    {
      const TlField *field = &g_array_index (fields, TlField, i);
      Item *item = tl_vector_find_or_add (&run->table->items, by_key, (guintptr) field->name, NULL);
      g_autoptr (GString) example = NULL;

      if (item->n_slices++ > 0)
        continue;

      example = g_string_new (NULL);
      tl_field_append_value (field, run->snapshot->trace, example);
      *item = (Item){ field->name, 1, tl_pool_intern (&run->table->strings, example->str), slice };
    }
}

static gboolean
collect (TlRun *run, GError **error)
{
  g_auto (TlIdMap) by_key = { 0 };

  for (guint32 i = 0; i < run->snapshot->tracks->len; i++)
    {
      const TlTrackView *track = tl_snapshot_get_track (run->snapshot, i);

      for (guint32 lane = 0; lane < track->n_lanes && tl_run_takes_track (run, track); lane++)
        for (guint32 nth = 0; nth < track->lanes[lane].arguments.len && !tl_run_should_stop (run, nth); nth++)
          {
            TlSubject slice = { TL_SUBJECT_SLICE, .track = i, .lane = lane };
            TlArguments set = tl_lane_view_get_nth_arguments (&track->lanes[lane], nth, &slice.id);

            add_fields (run, &by_key, set, slice);
          }
    }

  return TRUE;
}

const TlReport tl_arguments_report = {
  .name = "arguments",
  .title = N_ ("Arguments"),
  .summary = N_ ("Each key that slices have an argument for"),
  .schema = { columns, sizeof (Item), get_subject },
  .options = TL_TAKES (THREAD),
  .default_sort = "slices",
  .data = &tl_labels_table,
  .has_data = has_data,
  .run = collect,
};
