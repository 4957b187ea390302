/* Each thread's stack of metadata. Every scoped event of the Metadata logger is a type of it. */

#include "readers/utrace/analyze/tl-utrace-analyzer.h"

#define MAX_METADATA_DEPTH 65535
#define MAX_VALUE_BYTES 65535

static const TlAnomaly scope_error = {
  "metadata-scope", TL_SEVERITY_NOTE,
  N_ ("Metadata scopes are too large, too deep, or do not match the top of their stack")
};
static const TlAnomaly clear_error = { "metadata-clear", TL_SEVERITY_NOTE,
                                       N_ ("Scopes that clear the metadata stack end without having begun") };
static const TlAnomaly restore_error = {
  "metadata-restore", TL_SEVERITY_NOTE, N_ ("Metadata stacks are restored that were not saved in the trace")
};
static const TlAnomaly push_saved_error = {
  "metadata-push-saved", TL_SEVERITY_NOTE, N_ ("Metadata was dropped from a stack that came back too deep")
};

typedef struct
{
  TlUtraceSession *session;
  GHashTable *types;    /* by interned name */
  GHashTable *packages; /* from the name of a package id to the name that it waits for */
  TlIdMap saved;        /* to a stack plus one */
} Metadata;

static guint32
get_depth (const TlTrace *trace, guint32 stack)
{
  return tl_trace_get_metadata_stack (trace, stack)->depth;
}

static guint32
get_type (Metadata *self, const TlUtraceType *declared)
{
  TlTrace *trace = self->session->trace;
  const char *name = tl_trace_intern (trace, declared->event_name);

  if (!g_hash_table_contains (self->types, name))
    {
      TlField schema[TL_MAX_FIELDS];
      TlMetadataType type = { tl_trace_add_text (trace, name) };

      for (guint i = 0; i < declared->n_fields; i++)
        schema[i] =
            (TlField){ declared->fields[i].name, TL_VALUE_TEXT,
                       .text = tl_trace_take_text (trace, tl_utrace_field_describe (&declared->fields[i])) };
      type.schema = tl_trace_add_arguments (trace, schema, declared->n_fields);
      g_hash_table_insert (self->types, (gpointer) name,
                           GUINT_TO_POINTER (tl_trace_add_row (trace, &tl_metadata_types_table, &type)));
    }

  return GPOINTER_TO_UINT (g_hash_table_lookup (self->types, name));
}

static gsize
get_value_size (const TlUtraceEvent *event)
{
  gsize size = event->type->fixed_size;

  for (guint32 i = event->first_segment; i != 0; i = event->segments[i - 1].next)
    size += event->segments[i - 1].size;
  return size;
}

static TlName
get_package_name (Metadata *self, const TlUtraceEvent *event)
{
  return tl_utrace_session_get_name (self->session, TL_UTRACE_NAMES_PACKAGE, tl_utrace_uint (event, KEY_Id));
}

static guint
read_value (Metadata *self, const TlUtraceEvent *event, TlField *fields)
{
  static const char *const asset_fields[] = {
    [TL_ROLE_ASSET] = "Name", [TL_ROLE_CLASS] = "Class", [TL_ROLE_PACKAGE] = "Package"
  };
  guint n_fields = tl_utrace_session_read_fields (self->session, event, fields);

  if (g_str_equal (event->type->event_name, "PackageId"))
    fields[n_fields++] = (TlField){ "Package", TL_VALUE_NAME, .late_name = get_package_name (self, event) };
  else if (g_str_equal (event->type->event_name, "Asset"))
    for (guint i = 0; i < n_fields; i++)
      for (TlRole role = TL_ROLE_ASSET; role <= TL_ROLE_PACKAGE; role++)
        if (g_str_equal (fields[i].name, asset_fields[role]))
          fields[i].role = role;

  return n_fields;
}

static void
on_enter (gpointer state, const TlUtraceEvent *event)
{
  Metadata *self = state;
  TlTrace *trace = self->session->trace;
  TlUtraceThread *thread = tl_utrace_session_find_thread (self->session, event->stream);
  TlField fields[TL_MAX_FIELDS];

  if (!event->is_scope)
    return;

  if (get_depth (trace, thread->metadata) == MAX_METADATA_DEPTH || get_value_size (event) > MAX_VALUE_BYTES)
    tl_trace_report (trace, &scope_error);
  else
    {
      guint n_fields = read_value (self, event, fields);

      thread->metadata = tl_trace_push_metadata (
          trace, thread->metadata,
          tl_trace_add_metadata_value (trace, get_type (self, event->type), fields, n_fields));
    }
}

static void
on_leave (gpointer state, const TlUtraceLeave *leave)
{
  Metadata *self = state;
  TlTrace *trace = self->session->trace;
  TlUtraceThread *thread = tl_utrace_session_find_thread (self->session, leave->thread);
  const TlMetadataStack *top =
      thread->metadata != 0 ? tl_trace_get_metadata_stack (trace, thread->metadata) : NULL;

  if (top != NULL && tl_trace_get_metadata_value (trace, top->value)->type == get_type (self, leave->type))
    thread->metadata = top->parent;
  else
    tl_trace_report (trace, &scope_error);

  tl_metadata_writer_leave (&thread->metadata_track, trace, thread->metadata);
}

static void
park (Metadata *self, const TlUtraceEvent *event, guint32 replacement)
{
  TlUtraceThread *thread = tl_utrace_session_find_thread (self->session, event->stream);

  if (!event->is_scope)
    return;

  g_array_append_val (thread->parked_metadata, thread->metadata);
  thread->metadata = replacement;
  tl_metadata_writer_leave (&thread->metadata_track, self->session->trace, replacement);
}

/* Brings back the last parked stack, on top of @base. */
static void
unpark (Metadata *self, TlUtraceThread *thread, guint32 base, const TlAnomaly *if_none)
{
  TlTrace *trace = self->session->trace;
  GArray *parked = thread->parked_metadata;
  g_autofree guint32 *values = NULL;
  guint32 depth;

  if (parked->len == 0)
    {
      tl_trace_report (trace, if_none);
      return;
    }

  thread->metadata = g_array_index (parked, guint32, parked->len - 1);
  g_array_set_size (parked, parked->len - 1);
  tl_metadata_writer_leave (&thread->metadata_track, trace, base != 0 ? base : thread->metadata);
  if (base == 0)
    return;

  values = tl_trace_list_metadata (trace, thread->metadata, &depth);
  thread->metadata = base;
  for (guint32 i = 0; i < depth; i++)
    if (get_depth (trace, thread->metadata) < MAX_METADATA_DEPTH)
      thread->metadata = tl_trace_push_metadata (trace, thread->metadata, values[i]);
    else
      tl_trace_report (trace, &push_saved_error);
}

static void
on_clear (gpointer state, const TlUtraceEvent *event)
{
  park (state, event, 0);
}

static void
on_clear_leave (gpointer state, const TlUtraceLeave *leave)
{
  Metadata *self = state;
  TlUtraceThread *thread = tl_utrace_session_find_thread (self->session, leave->thread);

  unpark (self, thread, thread->metadata, &clear_error);
}

static void
on_save (gpointer state, const TlUtraceEvent *event)
{
  Metadata *self = state;

  tl_id_map_insert (&self->saved, tl_utrace_uint (event, KEY_Id),
                    tl_utrace_session_find_thread (self->session, event->stream)->metadata + 1);
}

static void
on_restore (gpointer state, const TlUtraceEvent *event)
{
  Metadata *self = state;
  guint32 saved = tl_id_map_lookup (&self->saved, tl_utrace_uint (event, KEY_Id));

  if (saved == 0)
    tl_trace_report (self->session->trace, &restore_error);
  park (self, event, saved != 0 ? saved - 1 : 0);
}

static void
on_restore_leave (gpointer state, const TlUtraceLeave *leave)
{
  Metadata *self = state;

  unpark (self, tl_utrace_session_find_thread (self->session, leave->thread), 0, &restore_error);
}

static void
on_package_mapping (gpointer state, const TlUtraceEvent *event)
{
  Metadata *self = state;
  const TlUtraceField *package = tl_utrace_type_find (event->type, KEY_Package);

  if (package != NULL && package->is_reference)
    g_hash_table_insert (self->packages, GUINT_TO_POINTER (get_package_name (self, event)),
                         GUINT_TO_POINTER (tl_utrace_session_get_name (
                             self->session, TL_UTRACE_NAMES_DEFINITION + package->definition_uid,
                             tl_utrace_uint (event, KEY_Package))));
}

static gboolean
name_package (gpointer package, gpointer definition, gpointer trace)
{
  const char *text = tl_trace_get_name (trace, GPOINTER_TO_UINT (definition));

  tl_trace_set_name (trace, GPOINTER_TO_UINT (package), text);
  return text != NULL;
}

static void
metadata_flush (gpointer state, gboolean is_final)
{
  Metadata *self = state;

  g_hash_table_foreach_remove (self->packages, name_package, self->session->trace);
}

static void
metadata_init (gpointer state)
{
  Metadata *self = state;

  self->types = g_hash_table_new (NULL, NULL);
  self->packages = g_hash_table_new (NULL, NULL);
}

static void
metadata_clear (gpointer state)
{
  Metadata *self = state;

  g_hash_table_unref (self->types);
  g_hash_table_unref (self->packages);
  tl_id_map_clear (&self->saved);
}

static const TlUtraceRoute routes[] = {
  { "Metadata.*", on_enter, on_leave },
  { "MetadataStack.ClearScope", on_clear, on_clear_leave },
  { "MetadataStack.SaveStack", on_save },
  { "MetadataStack.RestoreStack", on_restore, on_restore_leave },
  { "Package.PackageMapping", on_package_mapping },
  { NULL },
};

const TlUtraceAnalyzer tl_utrace_metadata_analyzer = { sizeof (Metadata), routes, .init = metadata_init,
                                                       .flush = metadata_flush, .clear = metadata_clear };
