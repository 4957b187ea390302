#include "base/text/tl-output.h"
#include "base/text/tl-text.h"
#include "cli/tl-invocation.h"
#include "model/tl-metadata.h"
#include "model/tl-samples.h"
#include "reports/tl-reports.h"

typedef struct
{
  const char *key;
  TlUnit unit;
  TlCell cell;
} Fact;

typedef struct
{
  TlFormat format;
  const TlSnapshot *snapshot;
  GString *out;
  gboolean is_first;
} Printer;

/* In text and CSV, a member of an object or an array is a line whose key starts with its @section. */
static void
print_key (Printer *self, const char *section, const char *key)
{
  g_autofree char *full = section != NULL ? g_strconcat (section, ".", key, NULL) : g_strdup (key);
  g_autofree char *printable = tl_text_dup_printable (full);

  /* In text, a value carries its own unit. */
  if (section == NULL && g_str_has_suffix (printable, "_ns"))
    *strrchr (printable, '_') = '\0';

  if (self->format == TL_FORMAT_TEXT)
    g_string_append_printf (self->out, "%-32s ", printable);
  else if (self->format == TL_FORMAT_CSV)
    {
      tl_text_append_csv (self->out, full);
      g_string_append_c (self->out, ',');
    }
  else
    {
      tl_text_append_json (g_string_append (self->out, self->is_first    ? ""
                                                       : section != NULL ? ","
                                                                         : ",\n"),
                           key);
      g_string_append_c (self->out, ':');
    }
  self->is_first = FALSE;
}

static void
print_fact (Printer *self, const char *section, Fact fact)
{
  g_autofree char *text = tl_cell_to_string (fact.cell, fact.unit);

  print_key (self, section, fact.key);
  if (self->format == TL_FORMAT_JSON)
    tl_cell_append_json (fact.cell, fact.unit, self->out);
  else if (self->format == TL_FORMAT_CSV)
    tl_cell_append_csv (fact.cell, fact.unit, self->out);
  else
    g_string_append (self->out, text);
  g_string_append (self->out, self->format != TL_FORMAT_JSON ? "\n" : "");
}

static void
punctuate (Printer *self, const char *key, const char *json)
{
  if (self->format != TL_FORMAT_JSON)
    return;
  if (key != NULL)
    print_key (self, NULL, key);
  g_string_append (self->out, json);
  self->is_first = strpbrk (json, "{[") != NULL;
}

static void
print_properties (Printer *self)
{
  punctuate (self, "properties", "{");
  for (guint i = 0; i < self->snapshot->properties->len; i++)
    {
      const TlField *field = &g_array_index (self->snapshot->properties, TlField, i);
      g_autoptr (GString) text = g_string_new (NULL);

      tl_field_append_value (field, self->snapshot->trace, text);
      print_fact (self, "properties",
                  (Fact){ field->name, TL_UNIT_PLAIN,
                          field->kind == TL_VALUE_SIGNED     ? tl_cell_int (field->integer)
                          : field->kind == TL_VALUE_UNSIGNED ? tl_cell_uint (field->natural)
                                                             : tl_cell_text (text->str) });
    }
  punctuate (self, NULL, "}");
}

static void
print_reports (Printer *self)
{
  const char *separator = self->format == TL_FORMAT_JSON ? "," : " ";
  const char *quote = self->format == TL_FORMAT_JSON ? "\"" : "";
  g_autoptr (GString) names = g_string_new (NULL);

  for (const TlReport *const *report = tl_report_get_all (); *report != NULL; report++)
    if (tl_report_has_data (*report, self->snapshot))
      g_string_append_printf (names, "%s%s%s%s", names->len > 0 ? separator : "", quote, (*report)->name,
                              quote);

  punctuate (self, "reports", "[");
  punctuate (self, NULL, names->str);
  punctuate (self, NULL, "]");
  if (self->format != TL_FORMAT_JSON)
    print_fact (self, NULL, (Fact){ "reports", TL_UNIT_TEXT, tl_cell_text (names->str) });
}

static void
print_diagnostics (Printer *self)
{
  punctuate (self, "diagnostics", "[");
  for (guint i = 0; i < self->snapshot->diagnostics->len; i++)
    {
      const TlDiagnostic *diagnostic = &g_array_index (self->snapshot->diagnostics, TlDiagnostic, i);
      g_autofree char *text = tl_snapshot_describe_diagnostic (self->snapshot, diagnostic);

      if (self->format != TL_FORMAT_JSON)
        {
          print_fact (self, "diagnostics",
                      (Fact){ diagnostic->anomaly->kind, TL_UNIT_TEXT, tl_cell_text (text) });
          continue;
        }
      punctuate (self, NULL, i > 0 ? ",{" : "{");
      print_fact (self, "", (Fact){ "kind", TL_UNIT_TEXT, tl_cell_text (diagnostic->anomaly->kind) });
      print_fact (self, "", (Fact){ "count", TL_UNIT_COUNT, tl_cell_uint (diagnostic->count) });
      print_fact (self, "", (Fact){ "message", TL_UNIT_TEXT, tl_cell_text (diagnostic->anomaly->message) });
      print_fact (self, "", (Fact){ "position", TL_UNIT_PLAIN, tl_cell_uint (diagnostic->first_position) });
      print_fact (self, "",
                  (Fact){ "damage", TL_UNIT_BOOLEAN,
                          tl_cell_uint (diagnostic->anomaly->severity == TL_SEVERITY_DAMAGE) });
      if (self->snapshot->sources.len > 1)
        print_fact (
            self, "",
            (Fact){ "source", TL_UNIT_TEXT,
                    tl_cell_text (tl_snapshot_get_source (self->snapshot, diagnostic->source)->name) });
      punctuate (self, NULL, "}");
    }
  punctuate (self, NULL, "]");
}

static void
print_info (Printer *self)
{
  const TlSnapshot *snapshot = self->snapshot;
  g_autofree char *origin = g_strdup_printf ("%" G_GINT64_FORMAT, snapshot->origin);
  const Fact facts[] = {
    { "format", TL_UNIT_TEXT, tl_cell_text (tl_snapshot_get_source (snapshot, 0)->format) },
    { "origin_ns", TL_UNIT_TIME,
      self->format == TL_FORMAT_JSON ? tl_cell_text (origin) : tl_cell_int (snapshot->origin) },
    { "first_ns", TL_UNIT_TIME, tl_cell_int (snapshot->first - snapshot->origin) },
    { "duration_ns", TL_UNIT_DURATION, tl_cell_int (snapshot->last - snapshot->origin) },
    { "events", TL_UNIT_COUNT, tl_cell_uint (snapshot->n_events) },
    { "threads", TL_UNIT_COUNT, tl_cell_uint (snapshot->threads.len) },
    { "slices", TL_UNIT_COUNT, tl_cell_uint (snapshot->n_slices) },
    { "samples", TL_UNIT_COUNT, tl_cell_uint (tl_snapshot_count_samples (snapshot)) },
    { "file_ops", TL_UNIT_COUNT, tl_cell_uint (snapshot->file_ops.len) },
    { "allocations", TL_UNIT_COUNT, tl_cell_uint (snapshot->blocks.len) },
    { "modules", TL_UNIT_COUNT, tl_cell_uint (snapshot->modules.len) },
  };

  g_string_append (self->out, self->format == TL_FORMAT_CSV ? "key,value\n" : "");
  punctuate (self, NULL, "{");
  for (gsize i = 0; i < G_N_ELEMENTS (facts); i++)
    print_fact (self, NULL, facts[i]);
  print_properties (self);
  print_reports (self);
  print_diagnostics (self);
  punctuate (self, NULL, "}\n");
}

static gboolean
run (TlInvocation *invocation, GError **error)
{
  g_autoptr (GString) out = g_string_new (NULL);
  g_autoptr (TlDocument) document = NULL;

  if (!tl_invocation_check_options (invocation, NULL, "info", error)
      || (document = tl_invocation_load (invocation, invocation->operands[0], error)) == NULL)
    return FALSE;
  print_info (&(Printer){ invocation->format, tl_document_get_snapshot (document), out });
  return tl_output_drain (invocation->output, out, TRUE, NULL, error);
}

const TlCommand tl_info_command = { "info",
                                    "TRACE",
                                    "Say what a trace holds",
                                    1,
                                    1,
                                    run,
                                    .uses = TL_USES_FORMAT | TL_USES_TRACE | TL_USES_ADDED_TRACES };
