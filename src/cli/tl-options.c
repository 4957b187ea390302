/* Parses a command's options. */

#include <gio/gunixoutputstream.h>

#include "base/system/tl-pages.h"
#include "base/text/tl-error.h"
#include "base/text/tl-units.h"
#include "cli/tl-invocation.h"
#include "query/tl-query-parse.h"
#include "reports/tl-reports.h"

#define GENERAL_OPTIONS                                                                                      \
  (TL_TAKES_RANGE | TL_TAKES (THREAD) | TL_TAKES (CATEGORY) | TL_TAKES (MATCH) | TL_TAKES (SORT)             \
   | TL_TAKES (LIMIT))

static gboolean
on_query_option (const char *name, const char *value, gpointer data, GError **error)
{
  TlInvocation *self = data;

  for (guint i = 0; i < TL_N_OPTIONS; i++)
    if (g_str_equal (name + strlen ("--"), tl_option_specs[i].name))
      return tl_query_parse (self->query, i, value != NULL ? value : "", error);
  g_assert_not_reached ();
}

static gboolean
on_with (const char *name, const char *value, gpointer data, GError **error)
{
  TlInvocation *self = data;
  g_autoptr (GFile) file = tl_operand_to_file (value);

  tl_added_inputs_append (self->added, &(TlAddedInput){ file });
  return TRUE;
}

static gboolean
on_offset (const char *name, const char *value, gpointer data, GError **error)
{
  TlInvocation *self = data;
  TlAddedInput *input =
      self->added->len > 0 ? &g_array_index (self->added, TlAddedInput, self->added->len - 1) : NULL;

  if (input == NULL)
    {
      g_set_error_literal (error, TL_ERROR, TL_ERROR_USAGE,
                           "--offset must follow the --with that it is for.");
      return FALSE;
    }
  input->has_offset = TRUE;
  return tl_parse_duration (value, &input->offset, error);
}

static gboolean
on_path (const char *name, const char *value, gpointer data, GError **error)
{
  TlInvocation *self = data;
  g_autofree char *location =
      tl_location_is_server (value) ? g_strdup (value) : g_canonicalize_filename (value, NULL);

  tl_search_paths_add (self->paths,
                       &(TlSearchPath){ location, TL_ORIGIN_THIS_TRACE,
                                        g_str_equal (name, "--symbol-tree") ? TL_PATH_RECURSIVE : 0 });
  return TRUE;
}

static gboolean
on_format (const char *name, const char *value, gpointer data, GError **error)
{
  TlInvocation *self = data;

  self->writes_junit = self->takes_junit && g_str_equal (value, "junit");
  return self->writes_junit || tl_format_parse (value, &self->format, error);
}

static gboolean
on_budget (const char *name, const char *value, gpointer data, GError **error)
{
  guint64 bytes;

  if (!tl_parse_bytes (value, &bytes, error))
    return FALSE;
  tl_pages_set_budget (bytes);
  return TRUE;
}

/* After a report's name, the help has only that report's options. */
static gboolean
is_in_help (const TlCommand *command, char **arguments, TlOption option)
{
  const TlReport *report = NULL;

  if (command->options & TL_OPTION_BIT (option))
    return TRUE;
  if (!(command->uses & TL_USES_REPORT))
    return FALSE;
  for (; *arguments != NULL && report == NULL; arguments++)
    report = tl_report_find (*arguments, NULL);
  if (report != NULL)
    return tl_report_takes (report, option);
  for (const TlReport *const *each = tl_report_get_all (); *each != NULL; each++)
    if (tl_report_takes (*each, option))
      return TRUE;
  return FALSE;
}

/* Values are taken as file names, which GLib passes on as they are in any locale. */
static GArray *
list_entries (TlInvocation *self, const TlCommand *command, char **arguments)
{
  const struct
  {
    TlOptionGroups group;
    GOptionEntry entry;
  } fixed[] = {
    { TL_USES_FORMAT,
      { "format", 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, on_format,
        command == &tl_check_command ? "Print text, csv, json or junit" : "Print text, csv or json",
        "FORMAT" } },
    { TL_USES_TRACE,
      { "strict", 0, 0, G_OPTION_ARG_NONE, &self->is_strict, "Treat a damaged trace as an error" } },
    { TL_USES_ADDED_TRACES,
      { "with", 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, on_with,
        "Add another recording of the same run to the timeline", "TRACE" } },
    { TL_USES_ADDED_TRACES,
      { "offset", 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, on_offset,
        "The --with before this began TIME after the first recording, whatever their clocks say", "TIME" } },
    { TL_USES_TRACE,
      { "memory-budget", 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, on_budget,
        "Beyond this much memory, keep the trace in the cache folder", "SIZE" } },
    { TL_USES_SYMBOLS,
      { "symbol-path", 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, on_path,
        "Look for symbols in this folder, or on this server", "DIR" } },
    { TL_USES_SYMBOLS,
      { "symbol-tree", 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, on_path,
        "Look for symbols in this folder and its subfolders", "DIR" } },
    { TL_USES_SYMBOLS,
      { "symbol-file", 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, on_path,
        "Use this file for the module that it belongs to", "FILE" } },
    { TL_USES_LINKER_NAMES,
      { "no-demangle", 0, 0, G_OPTION_ARG_NONE, &self->keeps_mangled, "Keep linker names" } },
    { TL_USES_CALLERS,
      { "all-frames", 0, 0, G_OPTION_ARG_NONE, &self->keeps_all_frames,
        "Do not skip the allocator frames named in the settings" } },
    { ~0, { G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &self->operands } },
  };
  GArray *entries = g_array_new (TRUE, TRUE, sizeof (GOptionEntry));

  for (gsize i = 0; i < G_N_ELEMENTS (fixed); i++)
    {
      GOptionEntry entry = fixed[i].entry;

      entry.flags |= command->uses & fixed[i].group ? 0 : G_OPTION_FLAG_HIDDEN;
      g_array_append_val (entries, entry);
    }
  for (guint i = 0; i < TL_N_OPTIONS; i++)
    {
      const TlOptionSpec *spec = &tl_option_specs[i];
      GOptionEntry entry = { .long_name = spec->name,
                             .flags = spec->argument != NULL ? G_OPTION_FLAG_FILENAME : G_OPTION_FLAG_NO_ARG,
                             .arg = G_OPTION_ARG_CALLBACK,
                             .arg_data = on_query_option,
                             .description = spec->help,
                             .arg_description = spec->argument };

      entry.flags |= is_in_help (command, arguments, i) ? 0 : G_OPTION_FLAG_HIDDEN;
      g_array_append_val (entries, entry);
    }
  return entries;
}

static void
suggest_option (const GArray *entries, char **arguments, GError **error)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new_null_terminated (entries->len, g_free, TRUE);

  for (guint i = 0; i < entries->len; i++)
    if (*g_array_index (entries, GOptionEntry, i).long_name != '\0')
      g_ptr_array_add (names, g_strconcat ("--", g_array_index (entries, GOptionEntry, i).long_name, NULL));

  for (; *arguments != NULL; arguments++)
    {
      g_autofree char *name = g_strndup (*arguments, strcspn (*arguments, "="));

      if (name[0] == '-' && name[1] != '\0' && !g_strv_contains ((const char *const *) names->pdata, name))
        {
          g_clear_error (error);
          tl_error_set_unknown (error, "option", name, (const char *const *) names->pdata);
          return;
        }
    }
}

gboolean
tl_invocation_parse (TlInvocation *self, const TlCommand *command, char **arguments, GError **error)
{
  g_autofree char *program = g_strconcat ("tracelathe-cli ", command->name, NULL);
  g_autoptr (GOptionContext) context = g_option_context_new (command->operands);
  g_autoptr (GArray) entries = list_entries (self, command, arguments);
  g_auto (GStrv) consumed = g_strdupv (arguments);
  GOptionGroup *group = g_option_group_new (NULL, NULL, NULL, self, NULL);

  *self = (TlInvocation){ .query = tl_query_new (),
                          .paths = tl_search_paths_new (),
                          .added = tl_added_inputs_new (),
                          .output = g_unix_output_stream_new (STDOUT_FILENO, FALSE),
                          .own_options = command->options };
  if (command->add_options != NULL)
    command->add_options (self, entries);
  g_set_prgname (program);
  g_option_group_add_entries (group, &g_array_index (entries, GOptionEntry, 0));
  g_option_context_set_main_group (context, group);
  g_option_context_set_summary (context, command->summary);

  /* SQL can start with a comment, which is no option. */
  for (char **argument = consumed; command == &tl_query_command && *argument != NULL; argument++)
    if (g_str_has_prefix (*argument, "--") && g_ascii_isspace ((*argument)[2]))
      {
        g_autofree char *sql = *argument;

        *argument = g_strconcat (" ", sql, NULL);
      }

  if (!g_option_context_parse_strv (context, &consumed, error))
    {
      if (g_error_matches (*error, G_OPTION_ERROR, G_OPTION_ERROR_UNKNOWN_OPTION))
        suggest_option (entries, arguments, error);
      return FALSE;
    }

  if (self->added->len > 0 && !(command->uses & TL_USES_ADDED_TRACES))
    {
      g_set_error (error, TL_ERROR, TL_ERROR_USAGE, "--with does not apply to “%s”.", command->name);
      return FALSE;
    }

  self->operands = self->operands != NULL ? self->operands : g_new0 (char *, 1);
  if (g_strv_length (self->operands) >= command->min_operands
      && g_strv_length (self->operands) <= command->max_operands)
    return TRUE;
  g_set_error (error, TL_ERROR, TL_ERROR_USAGE, "Usage: %s %s", program, command->operands);
  return FALSE;
}

void
tl_invocation_clear (TlInvocation *self)
{
  g_clear_pointer (&self->operands, g_strfreev);
  g_clear_pointer (&self->query, tl_query_free);
  g_clear_pointer (&self->paths, tl_search_paths_free);
  g_clear_pointer (&self->added, g_array_unref);
  g_clear_object (&self->output);
  g_clear_pointer (&self->base, g_free);
  g_clear_pointer (&self->address, g_free);
  g_clear_pointer (&self->destination, g_free);
}

gboolean
tl_invocation_check_options (const TlInvocation *self, const TlReport *report, const char *subject,
                             GError **error)
{
  for (guint i = 0; i < TL_N_OPTIONS; i++)
    {
      if (!tl_query_has (self->query, i) || self->own_options & TL_OPTION_BIT (i)
          || (report != NULL && tl_report_takes (report, i)))
        continue;
      if (!(GENERAL_OPTIONS & TL_OPTION_BIT (i)))
        {
          g_set_error (error, TL_ERROR, TL_ERROR_USAGE, "--%s does not apply to “%s”.",
                       tl_option_specs[i].name, subject);
          return FALSE;
        }
      tl_complain ("warning: --%s has no effect on “%s”.", tl_option_specs[i].name, subject);
      tl_query_set (self->query, i, NULL);
    }
  return TRUE;
}
