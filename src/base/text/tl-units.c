#include "base/text/tl-units.h"

#include <glib/gi18n.h>
#include <locale.h>
#include <math.h>

#include "base/text/tl-error.h"

#define SECOND G_GINT64_CONSTANT (1000000000)

typedef struct
{
  const char *suffix;
  gint64 factor;
} Unit;

static gboolean always_groups_digits;

void
tl_format_always_group_digits (void)
{
  always_groups_digits = TRUE;
}

char *
tl_format_count (guint64 count)
{
  GString *text = g_string_new (NULL);

  g_string_printf (text, "%'" G_GUINT64_FORMAT, count);
  if (always_groups_digits && count >= 10000 && *localeconv ()->thousands_sep == '\0')
    for (gssize i = (gssize) text->len - 3; i > 0; i -= 3)
      g_string_insert (text, i, "\u202f");

  return g_string_free (text, FALSE);
}

char *
tl_format_bytes (guint64 bytes)
{
  static const char *const suffixes[] = { "KiB", "MiB", "GiB", "TiB", "PiB", "EiB" };
  double value = (double) bytes / 1024;
  guint unit = 0;

  if (bytes < 1024)
    return g_strdup_printf ("%u B", (guint) bytes);

  for (; value >= 1024; unit++)
    value /= 1024;
  return g_strdup_printf ("%.1f %s", value, suffixes[unit]);
}

char *
tl_format_duration (gint64 ns)
{
  static const Unit units[] = { { "s", SECOND }, { "ms", 1000000 }, { "µs", 1000 } };

  for (gsize i = 0; i < G_N_ELEMENTS (units); i++)
    {
      double value = (double) ns / (double) units[i].factor;

      if (fabs (value) >= 1)
        return g_strdup_printf ("%.*f %s", fabs (value) < 10 ? 2 : 1, value, units[i].suffix);
    }

  return g_strdup_printf ("%d ns", (int) ns);
}

char *
tl_format_time (gint64 ns, gint64 step)
{
  guint64 magnitude = ns < 0 ? -(guint64) ns : (guint64) ns;
  guint64 fraction = magnitude % SECOND;
  int n_decimals = 9;

  for (; step >= 10 && n_decimals > 0; step /= 10, n_decimals--)
    fraction /= 10;

  /* Integer arithmetic: a double loses the nanoseconds of a long trace. */
  return g_strdup_printf ("%s%" G_GUINT64_FORMAT "%s%.*" G_GUINT64_FORMAT " s", ns < 0 ? "-" : "",
                          magnitude / SECOND, n_decimals > 0 ? localeconv ()->decimal_point : "", n_decimals,
                          fraction);
}

static gboolean
parse_quantity (const char *text, const Unit *units, gint64 *result)
{
  char *suffix;
  double number = g_ascii_strtod (text, &suffix);

  if (suffix == text)
    return FALSE;
  suffix += strspn (suffix, " ");

  for (; units->suffix != NULL; units++)
    if (g_ascii_strcasecmp (suffix, units->suffix) == 0 && fabs (number * (double) units->factor) < 0x1p61)
      {
        *result = llround (number * (double) units->factor);
        return TRUE;
      }

  return FALSE;
}

gboolean
tl_parse_duration (const char *text, gint64 *ns, GError **error)
{
  static const Unit units[] = { { "ns", 1 },     { "us", 1000 },         { "µs", 1000 }, { "ms", 1000000 },
                                { "s", SECOND }, { "min", 60 * SECOND }, { NULL } };

  *ns = 0;
  if (g_str_equal (text, "0") || parse_quantity (text, units, ns))
    return TRUE;

  g_set_error (error, TL_ERROR, TL_ERROR_USAGE,
               _ ("“%s” is not a time. Give a number and a unit, such as 1.5s or 20ms."), text);
  return FALSE;
}

gboolean
tl_parse_bytes (const char *text, guint64 *bytes, GError **error)
{
  static const Unit units[] = { { "", 1 },          { "B", 1 },        { "K", 1 << 10 },   { "KB", 1 << 10 },
                                { "KiB", 1 << 10 }, { "M", 1 << 20 },  { "MB", 1 << 20 },  { "MiB", 1 << 20 },
                                { "G", 1 << 30 },   { "GB", 1 << 30 }, { "GiB", 1 << 30 }, { NULL } };
  gint64 value;

  if (parse_quantity (text, units, &value) && value >= 0)
    {
      *bytes = value;
      return TRUE;
    }

  g_set_error (error, TL_ERROR, TL_ERROR_USAGE, _ ("“%s” is not a size. Give one such as 128M or 2G."), text);
  return FALSE;
}
