#include "base/text/tl-error.h"

#include <glib/gi18n.h>

G_DEFINE_QUARK (tracelathe, tl_error)

static gsize
edit_distance (const char *a, const char *b)
{
  gsize n = strlen (b);
  g_autofree gsize *row = g_new0 (gsize, n + 1);

  for (gsize j = 0; j <= n; j++)
    row[j] = j;

  for (; *a != '\0'; a++)
    {
      gsize diagonal = row[0]++;

      for (gsize j = 1; j <= n; j++)
        {
          gsize replaced = diagonal + (g_ascii_tolower (*a) != g_ascii_tolower (b[j - 1]));

          diagonal = row[j];
          row[j] = MIN (replaced, MIN (row[j], row[j - 1]) + 1);
        }
    }

  return row[n];
}

void
tl_error_set_unknown (GError **error, const char *what, const char *given, const char *const *valid)
{
  const char *nearest = valid[0];
  gsize least = G_MAXSIZE;
  g_autofree char *all = g_strjoinv (", ", (GStrv) valid);

  for (; *valid != NULL; valid++)
    {
      /* A name that was only left incomplete beats one that is merely as short. */
      gsize distance = g_str_has_prefix (*valid, given) ? 1 : edit_distance (given, *valid);

      if (distance < least)
        {
          least = distance;
          nearest = *valid;
        }
    }

  if (least > MAX (2, strlen (nearest) / 3))
    g_set_error (error, TL_ERROR, TL_ERROR_USAGE, _ ("Unknown %s “%s”. The nearest is “%s”, among: %s."),
                 what, given, nearest, all);
  else
    g_set_error (error, TL_ERROR, TL_ERROR_USAGE, _ ("Unknown %s “%s”. Did you mean “%s”?"), what, given,
                 nearest);
}
