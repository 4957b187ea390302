#include "cli/tl-invocation.h"

#include <stdio.h>
#include <unistd.h>

#include "base/text/tl-error.h"
#include "base/text/tl-text.h"
#include "document/tl-loader.h"
#include "document/tl-settings.h"
#include "model/tl-code.h"
#include "reports/modules/tl-module-counts.h"

#define ERASE_LINE "\r\033[K"

void
tl_complain (const char *format, ...)
{
  g_autofree char *message = NULL;
  g_autofree char *printable = NULL;
  va_list arguments;

  va_start (arguments, format);
  message = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  printable = tl_text_dup_printable (message);
  fprintf (stderr, "tracelathe-cli: %s\n", printable);
}

GFile *
tl_operand_to_file (const char *operand)
{
  return g_str_equal (operand, "-") ? NULL : g_vfs_get_file_for_path (g_vfs_get_local (), operand);
}

gboolean
tl_invocation_check_damage (const TlInvocation *self, GFile *file, const TlSnapshot *snapshot, GError **error)
{
  for (guint i = 0; i < snapshot->diagnostics->len; i++)
    {
      const TlDiagnostic *diagnostic = &g_array_index (snapshot->diagnostics, TlDiagnostic, i);
      g_autofree char *name =
          tl_describe_input (diagnostic->source > 0 && diagnostic->source <= self->added->len
                                 ? g_array_index (self->added, TlAddedInput, diagnostic->source - 1).file
                                 : file);
      g_autofree char *text = tl_diagnostic_to_string (diagnostic);

      if (diagnostic->anomaly->severity == TL_SEVERITY_NOTE)
        continue;
      if (self->is_strict && diagnostic->anomaly->severity == TL_SEVERITY_DAMAGE)
        {
          g_set_error (error, TL_ERROR, TL_ERROR_UNREADABLE, "“%s” is damaged: %s.", name, text);
          return FALSE;
        }
      tl_complain ("warning: “%s”: %s.", name, text);
    }
  return TRUE;
}

static gboolean
show_progress (gpointer document)
{
  if (tl_document_is_loading (document) && tl_document_get_progress (document) >= 0)
    fprintf (stderr, ERASE_LINE "Reading: %.0f%%", tl_document_get_progress (document) * 100);
  else
    fprintf (stderr, ERASE_LINE "%s…",
             tl_document_is_loading (document)       ? "Reading"
             : tl_document_is_downloading (document) ? "Downloading symbols"
                                                     : "Reading symbols");
  return G_SOURCE_CONTINUE;
}

void
tl_keep_result (GObject *source, GAsyncResult *result, gpointer slot)
{
  *(GAsyncResult **) slot = g_object_ref (result);
}

static void
warn_of_missing_symbols (const TlInvocation *self, const TlSnapshot *snapshot)
{
  for (guint i = 0; i < self->paths->len; i++)
    {
      const char *location = tl_search_paths_get (self->paths, i)->location;
      const TlModuleState *state = NULL;

      if (tl_count_served_modules (snapshot, location) > 0)
        continue;
      /* Only a worker touches a search path, in case it stalls. */
      for (guint32 m = 0; m < snapshot->modules.len && (state == NULL || state->status <= TL_MODULE_LOADED);
           m++)
        state = tl_snapshot_get_module (snapshot, m)->state;
      for (guint a = 0; state != NULL && a < state->n_attempts; a++)
        if (state->attempts[a].outcome <= TL_ATTEMPT_TIMED_OUT
            && g_strcmp0 (state->attempts[a].path, location) == 0)
          tl_complain ("warning: “%s”: %s.", location, state->attempts[a].detail);
    }
}

static void
start_symbols_if_needed (TlDocument *document, TlInvocation *self)
{
  const TlSnapshot *snapshot = tl_document_get_snapshot (document);

  if (snapshot == NULL || !tl_report_needs_symbols (self->report, snapshot, self->query))
    return;
  g_signal_handlers_disconnect_by_data (document, self);
  tl_document_start_symbols (document, self->report->lists_modules);
}

void
tl_await_symbols (TlDocument *document, const TlReport *report, const TlQuery *query)
{
  if (tl_report_needs_symbols (report, tl_document_get_snapshot (document), query))
    tl_document_start_symbols (document, report->lists_modules);
  while (tl_document_is_resolving (document))
    g_main_context_iteration (NULL, TRUE);
}

void
tl_invocation_add_frame_filter (const TlInvocation *self, const TlReport *report, TlQuery *query)
{
  if (tl_report_takes (report, TL_OPTION_SKIP_FRAMES) && !self->keeps_all_frames)
    tl_settings_add_frame_filter (query);
}

TlDocument *
tl_invocation_load (const TlInvocation *self, const char *operand, GError **error)
{
  g_autoptr (GFile) file = tl_operand_to_file (operand);
  g_autoptr (TlDocument) document = tl_document_new (file);
  g_autoptr (GAsyncResult) result = NULL;
  guint progress = isatty (STDERR_FILENO) ? g_timeout_add (500, show_progress, document) : 0;

  for (guint i = 0; i < self->paths->len; i++)
    tl_document_add_path (document, tl_search_paths_get (self->paths, i));
  for (guint i = 0; operand != self->base && i < self->added->len; i++)
    tl_document_add_input (document, &g_array_index (self->added, TlAddedInput, i));
  /* Loading keeps two cores busy by itself. */
  if (tl_parallel_count_cores () > 2)
    tl_document_prepare_for (document, self->report);
  tl_document_load_async (document, NULL, tl_keep_result, &result);
  if (self->report != NULL)
    g_signal_connect (document, "changed", G_CALLBACK (start_symbols_if_needed), (gpointer) self);

  while (result == NULL || tl_document_is_resolving (document))
    g_main_context_iteration (NULL, TRUE);
  tl_document_prepare_for (document, NULL);
  while (tl_document_is_preparing (document))
    g_main_context_iteration (NULL, TRUE);
  if (progress != 0)
    {
      g_source_remove (progress);
      fputs (ERASE_LINE, stderr);
    }

  if (!tl_document_load_finish (document, result, error)
      || !tl_invocation_check_damage (self, file, tl_document_get_snapshot (document), error))
    return NULL;
  warn_of_missing_symbols (self, tl_document_get_snapshot (document));
  return g_steal_pointer (&document);
}
