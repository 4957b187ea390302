/* pack and export. */

#include "config.h"

#include <glib/gi18n.h>

#include "base/text/tl-error.h"
#include "cli/tl-invocation.h"
#include "document/tl-loader.h"
#include "document/tl-session.h"
#include "export/tl-export.h"
#include "model/tl-messages.h"
#include "reports/tl-reports.h"

/* Any file that is in a trace's folder may be a part of the trace. */
static gboolean
would_overwrite (const char *destination, GFile *given)
{
  g_autofree char *real = realpath (destination, NULL);
  g_autoptr (GFile) trace = given != NULL ? g_object_ref (given) : g_file_new_for_path ("/dev/stdin");
  g_autoptr (GFile) file = real != NULL ? g_file_new_for_path (real) : NULL;

  while (file != NULL && !tl_inputs_are_the_same (file, trace))
    {
      g_autoptr (GFile) child = file;

      file = g_file_get_parent (child);
    }
  return file != NULL;
}

static gboolean
check_destination (const TlInvocation *self, GError **error)
{
  g_autoptr (GFile) trace = tl_operand_to_file (self->operands[0]);
  gboolean is_named = self->destination != NULL && !g_str_equal (self->destination, "-");
  gboolean overwrites = is_named && would_overwrite (self->destination, trace);

  for (guint i = 0; is_named && i < self->added->len; i++)
    overwrites |= would_overwrite (self->destination, g_array_index (self->added, TlAddedInput, i).file);

  if (!is_named)
    g_set_error_literal (error, TL_ERROR, TL_ERROR_USAGE,
                         "Name the file to write with -o FILE. It cannot be standard output.");
  else if (overwrites)
    g_set_error (error, TL_ERROR, TL_ERROR_USAGE,
                 "“%s” is a trace that is being read, or lies in its folder. Choose another name.",
                 self->destination);
  return is_named && !overwrites;
}

/* The marks that the window has saved for the trace. */
static GArray *
load_marks (TlDocument *document)
{
  g_autoptr (GAsyncResult) result = NULL;
  g_autoptr (TlSession) session = NULL;

  if (tl_document_get_file (document) != NULL)
    {
      tl_session_load_async (tl_document_get_file (document), NULL, tl_keep_result, &result);
      while (result == NULL)
        g_main_context_iteration (NULL, TRUE);
      session = tl_session_load_finish (result, NULL);
    }

  return tl_session_list_marks (session, tl_document_get_snapshot (document));
}

static gboolean
write_trace (TlInvocation *invocation, TlExportFormat format, GError **error)
{
  g_autoptr (TlDocument) document = NULL;
  g_autoptr (GArray) marks = NULL;

  if (!tl_report_check (&tl_call_tree_report, invocation->query, &(TlArrangement){ 0 }, error)
      || (document = tl_invocation_load (invocation, invocation->operands[0], error)) == NULL)
    return FALSE;

  /* Like this report, an export wants a name for every address. */
  if (format != TL_EXPORT_CHROME || tl_document_get_snapshot (document)->has_symbolic_labels)
    tl_await_symbols (document, &tl_addresses_report, invocation->query);
  tl_invocation_add_frame_filter (invocation, &tl_call_tree_report, invocation->query);
  marks = load_marks (document);
  return tl_export_write (&(TlExport){ format, tl_document_get_snapshot (document), invocation->query, marks,
                                       invocation->destination },
                          error);
}

static gboolean
run_pack (TlInvocation *invocation, GError **error)
{
  TlExportFormat format;

  if (!tl_invocation_check_options (invocation, NULL, "pack", error)
      || !check_destination (invocation, error))
    return FALSE;
  if (!tl_export_format_from_path (invocation->destination, &format, NULL) || format == TL_EXPORT_PACK)
    return write_trace (invocation, TL_EXPORT_PACK, error);

  g_set_error (error, TL_ERROR, TL_ERROR_USAGE,
               "“%s” is a name for %s, which `export` writes. A packed file ends in .tltrace.",
               invocation->destination, tl_export_formats[format].title);
  return FALSE;
}

static gboolean
run_export (TlInvocation *invocation, GError **error)
{
  TlExportFormat format;

  if (!check_destination (invocation, error)
      || !tl_export_format_from_path (invocation->destination, &format, error))
    return FALSE;

  invocation->own_options = format == TL_EXPORT_PPROF ? invocation->own_options : TL_EXPORT_OPTIONS;
  if (!tl_invocation_check_options (invocation, NULL, tl_export_formats[format].title, error)
      || !write_trace (invocation, format, error))
    return FALSE;

  tl_complain ("Wrote “%s”. %s", invocation->destination, tl_export_formats[format].contents);
  return TRUE;
}

static void
add_options (TlInvocation *invocation, GArray *entries)
{
  g_array_append_val (entries, ((GOptionEntry){ "output", 'o', 0, G_OPTION_ARG_FILENAME,
                                                &invocation->destination, "The file to write", "FILE" }));
}

const TlCommand tl_pack_command = {
  "pack",
  "TRACE -o FILE",
  "Save a trace or a part of it, with its names",
  1,
  1,
  run_pack,
  .options = TL_EXPORT_OPTIONS,
  .add_options = add_options,
  .uses = TL_USES_TRACE | TL_USES_ADDED_TRACES | TL_USES_SYMBOLS,
};

const TlCommand tl_export_command = {
  "export",
  "TRACE -o FILE",
  "Write Chrome JSON (.json), pprof (.pb.gz) or SQLite (.db)",
  1,
  1,
  run_export,
  .options = TL_EXPORT_OPTIONS | TL_TAKES (SOURCE) | TL_TAKES (EVENT) | TL_TAKES (RULE) | TL_TAKES (AT)
             | TL_TAKES (BY_COUNT),
  .add_options = add_options,
  .uses = TL_USES_TRACE | TL_USES_ADDED_TRACES | TL_USES_SYMBOLS,
};
