#include "readers/utrace/analyze/tl-utrace-packages.h"

#include <glib/gi18n.h>

/* Stands for a linker that has no package yet. */
#define NO_PACKAGE_YET G_MAXUINT32

static const TlAnomaly unknown_package = {
  "unknown-package", TL_SEVERITY_NOTE,
  N_ ("Loading events refer to packages that were not announced in the trace")
};
static const TlAnomaly unknown_request = {
  "unknown-load-request", TL_SEVERITY_NOTE,
  N_ ("Load requests end or get packages without having begun in the trace")
};

typedef struct
{
  guint32 last_import; /* a row plus one */
} State;

void
tl_utrace_packages_init (TlUtracePackages *self, TlUtraceSession *session)
{
  *self = (TlUtracePackages){ session, .states = TL_VECTOR_INIT (State), .imports = TL_VECTOR_INIT (guint32),
                              .synchronous = g_array_new (FALSE, FALSE, sizeof (guint32)),
                              .lanes = g_hash_table_new (NULL, NULL) };
  tl_vector_append (&self->states);
}

void
tl_utrace_packages_clear (TlUtracePackages *self)
{
  tl_id_map_clear (&self->by_package);
  tl_id_map_clear (&self->by_linker);
  tl_id_map_clear (&self->requests);
  tl_vector_clear (&self->states);
  tl_vector_clear (&self->imports);
  g_array_unref (self->synchronous);
  g_hash_table_unref (self->lanes);
}

static TlPackage *
edit_package (TlUtracePackages *self, guint32 row)
{
  g_assert (row != 0 && row < self->states.len);
  return tl_vector_at (&self->session->trace->packages, row);
}

static TlLoadRequest *
edit_request (TlUtracePackages *self, guint32 row)
{
  return tl_vector_at (&self->session->trace->load_requests, row);
}

static guint32
add_package (TlUtracePackages *self)
{
  tl_vector_append (&self->states);
  return tl_trace_add_row (self->session->trace, &tl_packages_table, &(TlPackage){ .start = TL_TIME_OPEN });
}

/* A synchronous load has no package object, and passes its linker in that field. */
static guint32
find_by_pointer (TlUtracePackages *self, guint64 pointer)
{
  guint32 row = tl_id_map_lookup (&self->by_package, pointer);

  if (row == 0 && (row = tl_id_map_lookup (&self->by_linker, pointer)) == NO_PACKAGE_YET)
    tl_id_map_insert (&self->by_linker, pointer, row = add_package (self));
  if (row == 0)
    tl_trace_report (self->session->trace, &unknown_package);
  return row;
}

guint32
tl_utrace_packages_find (TlUtracePackages *self, const TlUtraceEvent *event)
{
  return find_by_pointer (
      self, tl_utrace_uint (event, tl_utrace_has (event, KEY_AsyncPackage) ? KEY_AsyncPackage : KEY_Linker));
}

/* UE 4 attaches the name to either of two events. */
static void
read_name (TlUtracePackages *self, guint32 row, const TlUtraceEvent *event)
{
  const char *name = tl_utrace_session_get_text (self->session, event, KEY_Name, 2);

  if (*name != '\0')
    edit_package (self, row)->name = name;
}

void
tl_utrace_packages_on_new (TlUtracePackages *self, const TlUtraceEvent *event)
{
  guint32 row;

  if (!tl_utrace_has (event, KEY_AsyncPackage))
    {
      tl_id_map_insert (&self->by_linker, tl_utrace_uint (event, KEY_Linker), NO_PACKAGE_YET);
      return;
    }

  row = add_package (self);
  tl_id_map_insert (&self->by_package, tl_utrace_uint (event, KEY_AsyncPackage), row);
  read_name (self, row, event);
}

void
tl_utrace_packages_on_destroy (TlUtracePackages *self, const TlUtraceEvent *event)
{
  if (tl_utrace_has (event, KEY_AsyncPackage))
    tl_id_map_remove (&self->by_package, tl_utrace_uint (event, KEY_AsyncPackage));
  else
    tl_id_map_remove (&self->by_linker, tl_utrace_uint (event, KEY_Linker));
}

void
tl_utrace_packages_on_summary (TlUtracePackages *self, const TlUtraceEvent *event)
{
  guint32 row = tl_utrace_packages_find (self, event);

  if (row == 0)
    return;

  read_name (self, row, event);
  edit_package (self, row)->header_size = (guint32) tl_utrace_uint (event, KEY_TotalHeaderSize);
}

/* The linker's own record keeps its name, so that its steps count for the same package, but not its header.
 */
void
tl_utrace_packages_on_linker_association (TlUtracePackages *self, const TlUtraceEvent *event)
{
  guint32 row = tl_utrace_packages_find (self, event);
  guint32 previous =
      row != 0 ? tl_id_map_insert (&self->by_linker, tl_utrace_uint (event, KEY_Linker), row) : 0;
  TlPackage *package, *linkers;

  if (previous == 0 || previous == NO_PACKAGE_YET || previous == row)
    return;

  package = edit_package (self, row);
  linkers = edit_package (self, previous);
  package->name = linkers->name != NULL ? linkers->name : package->name;
  package->header_size = MAX (package->header_size, linkers->header_size);
  linkers->header_size = 0;
}

/* A package's imports are loaded for its request too. They can form cycles, which end here as each joins
 * once. */
static void
join_request (TlUtracePackages *self, guint32 package, guint32 request)
{
  g_autoptr (GArray) waiting = g_array_new (FALSE, FALSE, sizeof (guint32));

  g_array_append_val (waiting, package);
  while (waiting->len > 0)
    {
      guint32 row = g_array_index (waiting, guint32, waiting->len - 1);

      g_array_set_size (waiting, waiting->len - 1);
      if (edit_package (self, row)->request != 0)
        continue;

      edit_package (self, row)->request = request;
      for (guint32 number = tl_vector_row (&self->states, State, row)->last_import; number != 0;
           number = *tl_vector_row (&self->imports, guint32, number - 1))
        g_array_append_val (
            waiting,
            tl_vector_row (&self->session->trace->package_imports, TlPackageImport, number - 1)->imported);
    }
}

static guint32
find_request (TlUtracePackages *self, guint64 id)
{
  guint32 row = id != 0 ? tl_id_map_lookup (&self->requests, id) : 0;

  if (id == 0 && self->synchronous->len > 0)
    row = g_array_index (self->synchronous, guint32, self->synchronous->len - 1);
  if (row == 0)
    tl_trace_report (self->session->trace, &unknown_request);
  return row;
}

void
tl_utrace_packages_on_request_association (TlUtracePackages *self, const TlUtraceEvent *event)
{
  guint32 package = tl_utrace_packages_find (self, event);
  guint32 request = find_request (self, tl_utrace_uint (event, KEY_RequestId));

  if (package == 0 || request == 0)
    return;

  if (edit_request (self, request)->package == 0)
    edit_request (self, request)->package = package;
  join_request (self, package, request);
}

void
tl_utrace_packages_on_import (TlUtracePackages *self, const TlUtraceEvent *event)
{
  TlPackageImport import = { tl_utrace_packages_find (self, event),
                             find_by_pointer (self, tl_utrace_uint (event, KEY_ImportedAsyncPackage)) };
  State *importer = tl_vector_at (&self->states, import.importer);

  if (import.importer == 0 || import.imported == 0 || import.importer == import.imported)
    return;

  *tl_vector_add (&self->imports, guint32) = importer->last_import;
  importer->last_import = tl_trace_add_row (self->session->trace, &tl_package_imports_table, &import) + 1;
  if (edit_package (self, import.imported)->importer == 0)
    edit_package (self, import.imported)->importer = import.importer;
  if (edit_package (self, import.importer)->request != 0)
    join_request (self, import.imported, edit_package (self, import.importer)->request);
}

static void
close_lane (TlUtracePackages *self, guint32 request, TlTime time, gboolean finished)
{
  tl_track_close (g_hash_table_lookup (self->lanes, GUINT_TO_POINTER (request)), time, finished);
  g_hash_table_remove (self->lanes, GUINT_TO_POINTER (request));
}

void
tl_utrace_packages_on_begin_request (TlUtracePackages *self, const TlUtraceEvent *event, const char *group)
{
  TlTrace *trace = self->session->trace;
  guint64 id = tl_utrace_uint (event, KEY_RequestId);
  TlTime time = tl_utrace_session_event_time (self->session, event);
  guint32 row = tl_trace_add_row (trace, &tl_load_requests_table,
                                  &(TlLoadRequest){ time, TL_TIME_OPEN, group, id,
                                                    tl_utrace_session_show_logger (self->session, event),
                                                    .is_nested = id == 0 && self->synchronous->len > 0 });

  if (self->track == NULL)
    self->track = tl_trace_add_track (trace, &tl_load_request_track_type, TL_ANY_THREAD);
  if (id == 0)
    g_array_append_val (self->synchronous, row);
  else
    close_lane (self, tl_id_map_insert (&self->requests, id, row), time, FALSE);
  g_hash_table_insert (self->lanes, GUINT_TO_POINTER (row), tl_track_open (self->track, time, row));
}

void
tl_utrace_packages_on_end_request (TlUtracePackages *self, const TlUtraceEvent *event)
{
  guint64 id = tl_utrace_uint (event, KEY_RequestId);
  TlTime time = tl_utrace_session_event_time (self->session, event);
  guint32 row = find_request (self, id);

  if (row == 0)
    return;

  if (id == 0)
    g_array_set_size (self->synchronous, self->synchronous->len - 1);
  else
    tl_id_map_remove (&self->requests, id);
  edit_request (self, row)->end = MAX (time, edit_request (self, row)->start);
  close_lane (self, row, time, TRUE);
}
