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

static TlDiagnostic *
find (TlDiagnostics *self, const TlAnomaly *anomaly)
{
  for (guint i = 0; i < self->list->len; i++)
    if (g_array_index (self->list, TlDiagnostic, i).anomaly == anomaly
        && g_array_index (self->list, TlDiagnostic, i).source == self->source)
      return &g_array_index (self->list, TlDiagnostic, i);
  return NULL;
}

void
tl_diagnostics_add_about (TlDiagnostics *self, const TlAnomaly *anomaly, guint64 count, const char *subject)
{
  TlDiagnostic first = { anomaly, count, self->position, subject, self->source };
  TlDiagnostic *known = find (self, anomaly);

  if (known != NULL)
    known->count += count;
  else if (count > 0)
    g_array_append_val (self->list, first);
}

void
tl_diagnostics_absorb (TlDiagnostics *self, TlDiagnostics *other)
{
  for (guint i = 0; i < other->list->len; i++)
    {
      TlDiagnostic moved = g_array_index (other->list, TlDiagnostic, i);
      const TlDiagnostic *known = find (self, moved.anomaly);
      guint place;

      if (known != NULL)
        {
          moved.count += known->count;
          moved.first_position = MIN (moved.first_position, known->first_position);
          g_array_remove_index (self->list, known - (TlDiagnostic *) self->list->data);
        }
      for (place = self->list->len;
           place > 0
           && g_array_index (self->list, TlDiagnostic, place - 1).first_position > moved.first_position;)
        place--;
      moved.source = self->source;
      g_array_insert_val (self->list, place, moved);
    }
  g_array_set_size (other->list, 0);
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
