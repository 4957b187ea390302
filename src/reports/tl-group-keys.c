#include "reports/tl-group-keys.h"

#include "base/text/tl-text.h"
#include "model/tl-files.h"
#include "model/tl-io-requests.h"
#include "model/tl-loading.h"
#include "model/tl-metadata.h"
#include "model/tl-tasks.h"
#include "reports/calls/tl-callstack.h"

static guint32
add_name (TlGroupBy *self, const char *name)
{
  return tl_table_add_string (self->run->table, name);
}

static guint32
take_name (TlGroupBy *self, char *name)
{
  g_autofree char *owned = name;

  return add_name (self, owned);
}

static const TlTrace *
get_trace (const TlGroupBy *self)
{
  return self->run->snapshot->trace;
}

static guint32
name_label (TlGroupBy *self, guint32 label, const char *unused)
{
  return label != TL_NO_ROW ? add_name (self, tl_trace_get_label (get_trace (self), label)->name) : 0;
}

static guint32
name_argument (TlGroupBy *self, guint32 arguments, const char *key)
{
  g_autoptr (GString) text = NULL;
  TlField field;

  if (!tl_trace_find_argument (get_trace (self), arguments, key, TL_ROLE_NONE, &field))
    return 0;

  text = g_string_new (NULL);
  tl_field_append_value (&field, get_trace (self), text);
  return add_name (self, text->str);
}

static guint32
name_track (TlGroupBy *self, guint32 track, const char *unused)
{
  return add_name (self, tl_snapshot_get_track_name (self->run->snapshot,
                                                     tl_snapshot_get_track (self->run->snapshot, track)));
}

static guint32
name_thread (TlGroupBy *self, guint32 thread, const char *unused)
{
  return thread != TL_ANY_THREAD ? add_name (self, tl_snapshot_get_thread (self->run->snapshot, thread)->name)
                                 : 0;
}

static guint32
name_process (TlGroupBy *self, guint32 process, const char *unused)
{
  return add_name (self, tl_snapshot_get_process (self->run->snapshot, process)->title);
}

static guint32
name_file (TlGroupBy *self, guint32 path, const char *unused)
{
  return add_name (self, tl_trace_get_text (get_trace (self), path));
}

static guint32
name_folder (TlGroupBy *self, guint32 id, const char *unused)
{
  const char *path = tl_trace_get_text (get_trace (self), id);
  gsize length = path != NULL ? tl_text_get_basename (path) - path : 0;

  if (path == NULL)
    return 0;
  return length > 0 ? take_name (self, g_strndup (path, MAX (length - 1, 1))) : add_name (self, ".");
}

static guint32
name_op (TlGroupBy *self, guint32 kind, const char *unused)
{
  return add_name (self, tl_file_op_names[kind]);
}

static guint32
name_error (TlGroupBy *self, guint32 error, const char *unused)
{
  return error != 0 ? add_name (self, strerrorname_np ((int) error)) : 0;
}

static guint32
name_name (TlGroupBy *self, guint32 name, const char *unused)
{
  return add_name (self, tl_trace_get_name (get_trace (self), name));
}

static guint32
name_size_class (TlGroupBy *self, guint32 n_bits, const char *unused)
{
  guint64 smallest = ((guint64) 1 << MIN (n_bits, 63)) / 2;

  return take_name (self, g_strdup_printf ("%" G_GUINT64_FORMAT "-%" G_GUINT64_FORMAT, smallest,
                                           MAX (2 * smallest, 1) - 1));
}

static guint32
name_metadata (TlGroupBy *self, guint32 stack, const char *unused)
{
  return take_name (self, tl_trace_describe_metadata (get_trace (self), stack));
}

static guint32
name_metadata_of_type (TlGroupBy *self, guint32 stack, const char *type)
{
  return take_name (self, tl_trace_describe_innermost (get_trace (self), stack, type));
}

static guint32
name_field (TlGroupBy *self, guint32 stack, const char *name)
{
  return take_name (self, tl_trace_dup_metadata_field (get_trace (self), stack, name));
}

static guint32
name_asset (TlGroupBy *self, guint32 stack, const char *unused)
{
  return add_name (self, tl_trace_find_role (get_trace (self), stack, TL_ROLE_ASSET));
}

static guint32
name_class (TlGroupBy *self, guint32 stack, const char *unused)
{
  return add_name (self, tl_trace_find_role (get_trace (self), stack, TL_ROLE_CLASS));
}

static guint32
name_package (TlGroupBy *self, guint32 stack, const char *unused)
{
  return add_name (self, tl_trace_find_role (get_trace (self), stack, TL_ROLE_PACKAGE));
}

static guint32
name_function (TlGroupBy *self, guint32 callstack, const char *unused)
{
  return tl_caller_finder_find (self->context, callstack, TL_CALLER_FUNCTION);
}

static guint32
name_line (TlGroupBy *self, guint32 callstack, const char *unused)
{
  return tl_caller_finder_find (self->context, callstack, TL_CALLER_WITH_LINE);
}

static guint32
name_requester (TlGroupBy *self, guint32 stack, const char *unused)
{
  return add_name (self, tl_io_find_name (get_trace (self), stack));
}

static guint32
name_chunk_type (TlGroupBy *self, guint32 type, const char *unused)
{
  return take_name (self, tl_io_chunk_type_dup_name (type));
}

static guint32
name_loaded_package (TlGroupBy *self, guint32 package, const char *unused)
{
  return add_name (self, tl_snapshot_get_package (self->run->snapshot, package)->name);
}

static guint32
name_request_group (TlGroupBy *self, guint32 package, const char *unused)
{
  const TlSnapshot *snapshot = self->run->snapshot;

  return add_name (
      self,
      tl_snapshot_get_load_request (snapshot, tl_snapshot_get_package (snapshot, package)->request)->group);
}

static guint32
name_load_step (TlGroupBy *self, guint32 kind, const char *unused)
{
  return add_name (self, tl_load_step_names[kind]);
}

static guint32
name_task (TlGroupBy *self, guint32 context, const char *unused)
{
  const TlSnapshot *snapshot = self->run->snapshot;

  return add_name (self, tl_snapshot_get_text (
                             snapshot, tl_rows_get (snapshot->task_contexts, TlTaskContext, context)->name));
}

const TlGroupKey tl_by_name = { "name", TL_FACET_LABEL, name_label, TL_REFERS_TO_TIMER };
const TlGroupKey tl_by_scope = { "scope", TL_FACET_LABEL, name_label, TL_REFERS_TO_TIMER };
const TlGroupKey tl_by_argument = { "arg:KEY", TL_FACET_ARGUMENTS, name_argument };
const TlGroupKey tl_by_track = { "thread", TL_FACET_TRACK, name_track, TL_REFERS_TO_THREAD };
const TlGroupKey tl_by_thread = { "thread", TL_FACET_THREAD, name_thread, TL_REFERS_TO_THREAD };
const TlGroupKey tl_by_process = { "process", TL_FACET_PROCESS, name_process };
const TlGroupKey tl_by_file = { "file", TL_FACET_PATH, name_file, TL_REFERS_TO_FILE };
const TlGroupKey tl_by_folder = { "folder", TL_FACET_PATH, name_folder };
const TlGroupKey tl_by_op = { "op", TL_FACET_FILE_OP_KIND, name_op };
const TlGroupKey tl_by_error = { "error", TL_FACET_ERROR, name_error };
const TlGroupKey tl_by_tag = { "tag", TL_FACET_TAG, name_name };
const TlGroupKey tl_by_heap = { "heap", TL_FACET_HEAP, name_name };
const TlGroupKey tl_by_size = { "size", TL_FACET_SIZE_CLASS, name_size_class };
const TlGroupKey tl_by_metadata = { "metadata", TL_FACET_METADATA, name_metadata };
const TlGroupKey tl_by_metadata_type = { "metadata:TYPE", TL_FACET_METADATA, name_metadata_of_type,
                                         TL_REFERS_TO_METADATA };
const TlGroupKey tl_by_field = { "field:NAME", TL_FACET_METADATA, name_field, TL_REFERS_TO_METADATA };
const TlGroupKey tl_by_asset = { "asset", TL_FACET_METADATA, name_asset, TL_REFERS_TO_METADATA };
const TlGroupKey tl_by_class = { "class", TL_FACET_METADATA, name_class, TL_REFERS_TO_METADATA };
const TlGroupKey tl_by_package = { "package", TL_FACET_METADATA, name_package, TL_REFERS_TO_METADATA };
const TlGroupKey tl_by_function = { "function", TL_FACET_CALLSTACK, name_function, TL_REFERS_TO_FUNCTION };
const TlGroupKey tl_by_line = { "line", TL_FACET_CALLSTACK, name_line };

const TlGroupKey tl_by_requester = { "package", TL_FACET_METADATA, name_requester, TL_REFERS_TO_METADATA };
const TlGroupKey tl_by_chunk_type = { "chunk-type", TL_FACET_CHUNK_TYPE, name_chunk_type };
const TlGroupKey tl_by_backend = { "backend", TL_FACET_BACKEND, name_name };
const TlGroupKey tl_by_export_class = { "class", TL_FACET_CLASS, name_name };

const TlGroupKey tl_by_loaded_package = { "package", TL_FACET_PACKAGE, name_loaded_package };
const TlGroupKey tl_by_request_group = { "group", TL_FACET_PACKAGE, name_request_group };
const TlGroupKey tl_by_load_step = { "step", TL_FACET_LOAD_STEP_KIND, name_load_step };
const TlGroupKey tl_by_task = { "name", TL_FACET_TASK_CONTEXT, name_task };
