#include "base/text/tl-diagnostics.h"

#include <glib/gi18n.h>

#include "base/text/tl-units.h"

void
tl_diagnostics_init (TlDiagnostics *self)
{
  *self = (TlDiagnostics){ .list = g_array_new (FALSE, FALSE, sizeof (TlDiagnostic)) };
}

void
tl_diagnostics_clear (TlDiagnostics *self)
{
  g_clear_pointer (&self->list, g_array_unref);
}

void
tl_diagnostics_add (TlDiagnostics *self, const TlAnomaly *anomaly, guint64 count)
{
  tl_diagnostics_add_about (self, anomaly, count, NULL);
}

void
tl_diagnostics_add_about (TlDiagnostics *self, const TlAnomaly *anomaly, guint64 count, const char *subject)
{
  TlDiagnostic first = { anomaly, count, self->position, subject, self->source };

  for (guint i = 0; i < self->list->len; i++)
    if (g_array_index (self->list, TlDiagnostic, i).anomaly == anomaly
        && g_array_index (self->list, TlDiagnostic, i).source == self->source)
      {
        g_array_index (self->list, TlDiagnostic, i).count += count;
        return;
      }

  if (count > 0)
    g_array_append_val (self->list, first);
}

char *
tl_diagnostic_to_string (const TlDiagnostic *self)
{
  g_autofree char *count = tl_format_count (self->count);
  g_autofree char *position = tl_format_count (self->first_position);

  if (self->subject != NULL)
    /* Translators: a problem with a trace, and the files that it is about. */
    return g_strdup_printf (_ ("%s: %s"), _ (self->anomaly->message), self->subject);
  if (self->anomaly->severity == TL_SEVERITY_ADVICE)
    return g_strdup (_ (self->anomaly->message));
  if (self->first_position == 0)
    return g_strdup_printf (_ ("%s (count: %s)"), _ (self->anomaly->message), count);
  /* Translators: a problem with a trace, how often it occurred, and where in the file. */
  return g_strdup_printf (_ ("%s (count: %s, first near byte %s)"), _ (self->anomaly->message), count,
                          position);
}
