/* pprof's profile.proto, from the call tree. Samples give a sample type for each of their events. */

#include "base/text/tl-output.h"
#include "base/text/tl-protobuf.h"
#include "export/tl-export-private.h"
#include "model/tl-samples.h"
#include "readers/pack/tl-pack-format.h"
#include "reports/tl-reports.h"
#include <glib/gi18n.h>

enum
{
  PROFILE_SAMPLE_TYPE = 1,
  PROFILE_SAMPLE,
  PROFILE_MAPPING,
  PROFILE_LOCATION,
  PROFILE_FUNCTION,
  PROFILE_STRING,
  PROFILE_DEFAULT_TYPE = 14
};
enum
{
  TYPE_NAME = 1,
  TYPE_UNIT
};
enum
{
  SAMPLE_LOCATION = 1,
  SAMPLE_VALUE
};
enum
{
  MAPPING_ID = 1,
  MAPPING_PATH = 5,
  MAPPING_HAS_FUNCTIONS = 7
};
enum
{
  LOCATION_ID = 1,
  LOCATION_MAPPING,
  LOCATION_LINE = 4
};
enum
{
  LINE_FUNCTION = 1
};
enum
{
  FUNCTION_ID = 1,
  FUNCTION_NAME
};

typedef struct
{
  GString *out;
  TlPool strings;    /* an id is one more than the index in the file */
  TlIdMap mappings;  /* by the index of the module's name, which is also the mapping's id */
  TlIdMap locations; /* by the indexes of a function's name and module */
} Writer;

static void
append_number (GString *out, guint field, guint64 value)
{
  tl_output_append_leb (out, field << 3 | TL_WIRE_VARINT);
  tl_output_append_leb (out, value);
}

static void
append_bytes (GString *out, guint field, const char *bytes, gsize size)
{
  tl_output_append_leb (out, field << 3 | TL_WIRE_BYTES);
  tl_output_append_leb (out, size);
  g_string_append_len (out, bytes, (gssize) size);
}

/* Moves @message into a field of @out. */
static void
take_message (GString *out, guint field, GString *message)
{
  append_bytes (out, field, message->str, message->len);
  g_string_truncate (message, 0);
}

static guint32
get_string (Writer *self, const char *text)
{
  guint32 n_ids = tl_pool_get_n_ids (&self->strings), id = tl_pool_add (&self->strings, text, strlen (text));

  if (id == n_ids)
    append_bytes (self->out, PROFILE_STRING, text, strlen (text));
  return id - 1;
}

static guint32
get_mapping (Writer *self, const char *module)
{
  guint32 id = get_string (self, module != NULL ? module : "");

  if (id != 0 && tl_id_map_insert (&self->mappings, id, 1) == 0)
    {
      g_autoptr (GString) message = g_string_new (NULL);

      append_number (message, MAPPING_ID, id);
      append_number (message, MAPPING_PATH, id);
      append_number (message, MAPPING_HAS_FUNCTIONS, TRUE);
      take_message (self->out, PROFILE_MAPPING, message);
    }

  return id;
}

/* Each function has one location, with the same id. */
static guint32
get_location (Writer *self, const char *function, const char *module)
{
  guint32 name = get_string (self, function != NULL ? function : ""), mapping = get_mapping (self, module);
  guint64 key = (guint64) name << 32 | mapping;
  guint32 id = tl_id_map_lookup (&self->locations, key);

  if (id == 0)
    {
      g_autoptr (GString) message = g_string_new (NULL);
      g_autoptr (GString) line = g_string_new (NULL);

      id = self->locations.size + 1;
      tl_id_map_insert (&self->locations, key, id);
      append_number (message, FUNCTION_ID, id);
      append_number (message, FUNCTION_NAME, name);
      take_message (self->out, PROFILE_FUNCTION, message);

      append_number (line, LINE_FUNCTION, id);
      append_number (message, LOCATION_ID, id);
      append_number (message, LOCATION_MAPPING, mapping);
      take_message (message, LOCATION_LINE, line);
      take_message (self->out, PROFILE_LOCATION, message);
    }

  return id;
}

static void
write_type (Writer *self, const char *event, TlUnit unit, gboolean is_default)
{
  g_autoptr (GString) message = g_string_new (NULL);
  const char *plain_name = unit == TL_UNIT_DURATION ? "time" : unit == TL_UNIT_BYTES ? "space" : "count";
  guint32 name = get_string (self, event != NULL ? event : plain_name);

  append_number (message, TYPE_NAME, name);
  append_number (message, TYPE_UNIT,
                 get_string (self, unit == TL_UNIT_DURATION ? "nanoseconds"
                                   : unit == TL_UNIT_BYTES  ? "bytes"
                                                            : "count"));
  take_message (self->out, PROFILE_SAMPLE_TYPE, message);
  if (is_default)
    append_number (self->out, PROFILE_DEFAULT_TYPE, name);
}

/* A sample has its weight for the type at @type, and 0 for the others. */
static gboolean
write_tree (Writer *self, const TlTable *tree, guint type, guint n_types, GOutputStream *output,
            GCancellable *cancellable, GError **error)
{
  g_autoptr (GArray) path = g_array_new (FALSE, FALSE, sizeof (guint32));
  g_autoptr (GString) message = g_string_new (NULL);
  g_autoptr (GString) numbers = g_string_new (NULL);
  g_auto (TlRow) row = { 0 };

  for (guint32 i = 0; i < tl_table_get_n_rows (tree); i++)
    {
      guint32 location;

      tl_table_get_row (tree, i, &row);
      location =
          get_location (self, tl_row_get (&row, tree, "name").text, tl_row_get (&row, tree, "module").text);
      g_array_append_val (g_array_set_size (path, tl_row_get (&row, tree, "depth").natural), location);
      if (tl_row_get (&row, tree, "self").natural == 0)
        continue;

      for (guint depth = path->len; depth-- > 0;)
        tl_output_append_leb (numbers, g_array_index (path, guint32, depth));
      take_message (message, SAMPLE_LOCATION, numbers);
      for (guint each = 0; each < n_types; each++)
        tl_output_append_leb (numbers, each == type ? tl_row_get (&row, tree, "self").natural : 0);
      take_message (message, SAMPLE_VALUE, numbers);
      take_message (self->out, PROFILE_SAMPLE, message);
      if (!tl_output_drain (output, self->out, FALSE, cancellable, error))
        return FALSE;
    }

  return TRUE;
}

/* Returns the names of the events to write. One that is NULL stands for the call tree of slices or
 * allocations. */
static GPtrArray *
list_events (const TlRun *run)
{
  GPtrArray *names = g_ptr_array_new ();

  if (tl_call_tree_has_samples (run->snapshot, run->query) && tl_query_has (run->query, TL_OPTION_EVENT))
    g_ptr_array_add (names, (gpointer) tl_query_get (run->query, TL_OPTION_EVENT));
  else if (tl_call_tree_has_samples (run->snapshot, run->query))
    for (guint32 i = 0; i < run->snapshot->sample_events.len; i++)
      {
        const TlSampleEvent *event = tl_snapshot_get_sample_event (run->snapshot, i);
        const char *name = tl_sample_event_get_title (event);

        if (event->n_samples > 0 && !g_ptr_array_find_with_equal_func (names, name, g_str_equal, NULL))
          g_ptr_array_add (names, (gpointer) name);
      }

  if (names->len == 0)
    g_ptr_array_add (names, NULL);
  return names;
}

static void
writer_clear (Writer *self)
{
  g_string_free (self->out, TRUE);
  tl_pool_clear (&self->strings);
  tl_id_map_clear (&self->mappings);
  tl_id_map_clear (&self->locations);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Writer, writer_clear)

gboolean
tl_export_pprof (const TlExport *export, const TlRun *run, GOutputStream *output, GError **error)
{
  g_autoptr (TlQuery) query = tl_query_copy (run->query);
  g_autoptr (GPtrArray) events = list_events (run);
  g_auto (Writer) self = { g_string_new (NULL) };

  tl_pool_init (&self.strings);
  get_string (&self, "");
  for (guint i = 0; i < events->len; i++)
    {
      g_autoptr (TlTable) tree = NULL;

      if (!tl_report_has_data (&tl_call_tree_report, export->snapshot))
        {
          g_set_error_literal (error, TL_ERROR, TL_ERROR_NO_DATA,
                               _ ("the trace has no slices, samples or allocations for pprof"));
          return FALSE;
        }

      tl_query_set (query, TL_OPTION_EVENT, events->pdata[i]);
      if ((tree = tl_report_collect (&tl_call_tree_report, export->snapshot, query, TL_NO_LIMIT,
                                     run->cancellable, error))
          == NULL)
        return FALSE;

      write_type (&self, events->pdata[i],
                  tree->schema->columns[tl_schema_find_column (tree->schema, "self")].unit, i == 0);
      if (!write_tree (&self, tree, i, events->len, output, run->cancellable, error))
        return FALSE;
    }

  return tl_output_drain (output, self.out, TRUE, run->cancellable, error);
}
