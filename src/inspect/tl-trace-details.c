/* The details of a trace as a whole. */

#include <glib/gi18n.h>

#include "base/text/tl-units.h"
#include "inspect/tl-details-builder.h"
#include "model/tl-samples.h"
#include "query/tl-report.h"
#include "reports/tl-reports.h"

static void
add_count (TlDetailsBuilder *self, const char *name, guint64 count)
{
  tl_details_take_field (self, name, count > 0 ? tl_format_count (count) : NULL);
}

static void
add_diagnostics (TlDetailsBuilder *self, const char *heading, TlSeverity severity)
{
  for (guint i = 0; i < self->snapshot->diagnostics->len; i++)
    {
      const TlDiagnostic *diagnostic = &g_array_index (self->snapshot->diagnostics, TlDiagnostic, i);

      if (diagnostic->anomaly->severity != severity)
        continue;
      if (heading != NULL)
        tl_details_add_heading (self, g_steal_pointer (&heading));
      tl_details_take_field (self, NULL, tl_snapshot_describe_diagnostic (self->snapshot, diagnostic));
    }
}

/* "CommandLine" becomes "Command line". A word in capitals stays so. */
static char *
dup_as_words (const char *key)
{
  GString *words = g_string_new (NULL);

  for (const char *at = key; *at != '\0'; at++)
    if (at > key && g_ascii_isupper (*at) && g_ascii_islower (at[1]) && g_ascii_isalnum (at[-1]))
      g_string_append_c (g_string_append_c (words, ' '), g_ascii_tolower (*at));
    else if (at > key && g_ascii_isupper (*at) && g_ascii_islower (at[-1]))
      g_string_append_c (g_string_append_c (words, ' '), *at);
    else
      g_string_append_c (words, *at == '_' ? ' ' : at == key ? g_ascii_toupper (*at) : *at);

  return g_string_free (words, FALSE);
}

static void
add_session (TlDetailsBuilder *self)
{
  for (guint i = 0; i < self->snapshot->properties->len; i++)
    {
      const TlField *property = &g_array_index (self->snapshot->properties, TlField, i);
      g_autofree char *name = dup_as_words (property->name);
      GString *value = g_string_new (NULL);

      if (i == 0)
        tl_details_take_line (self, (TlDetailLine){ TL_LINE_FOLD, g_strdup (_ ("Session")) });
      tl_field_append_value (property, self->snapshot->trace, value);
      tl_details_take_field (self, name, g_string_free (value, FALSE));
    }
}

TlDetails *
tl_details_new_for_trace (const TlSnapshot *snapshot)
{
  TlDetailsBuilder self = tl_details_begin (snapshot, NULL);
  const char *heading = _ ("Not Recorded");
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);

  add_diagnostics (&self, _ ("Lost Data"), TL_SEVERITY_DAMAGE);

  add_diagnostics (&self, _ ("Limits of the Recording"), TL_SEVERITY_ADVICE);
  tl_details_add_heading (&self, _ ("Contents"));
  if (snapshot->has_times)
    tl_details_take_field (&self, _ ("Duration"), tl_format_duration (snapshot->last - snapshot->first));
  add_count (&self, _ ("Threads"), snapshot->has_times ? snapshot->threads.len : 0);
  add_count (&self, _ ("Frames"), snapshot->frames[TL_FRAME_GAME].len);
  add_count (&self, _ ("Slices"), snapshot->n_slices);
  add_count (&self, _ ("GPU operations"), snapshot->gpu_ops.len);
  add_count (&self, _ ("Samples"), tl_snapshot_count_samples (snapshot));
  add_count (&self, _ ("Tasks"), snapshot->tasks.len);
  add_count (&self, _ ("Packages"), snapshot->packages.len - 1);
  add_count (&self, _ ("IoStore requests"), snapshot->io_requests.len);
  add_count (&self, _ ("File operations"), snapshot->file_ops.len);
  add_count (&self, _ ("Allocations"), snapshot->blocks.len);

  add_session (&self);

  for (const TlReport *const *report = tl_report_get_all (); *report != NULL; report++)
    if (g_hash_table_add (seen, (gpointer) (*report)->data) && !tl_report_has_data (*report, snapshot)
        && tl_report_get_hint (*report, snapshot) != NULL)
      {
        if (heading != NULL)
          tl_details_take_line (&self, (TlDetailLine){ TL_LINE_FOLD, g_strdup (g_steal_pointer (&heading)) });
        tl_details_add_text (&self, NULL, tl_report_get_hint (*report, snapshot));
      }

  add_diagnostics (&self, _ ("Notes"), TL_SEVERITY_NOTE);
  return self.details;
}
