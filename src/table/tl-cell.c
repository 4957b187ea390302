#include "table/tl-cell.h"

#include <glib/gi18n.h>

#include "base/text/tl-text.h"
#include "base/text/tl-units.h"

double
tl_cell_to_double (TlCell cell)
{
  return cell.kind == TL_CELL_REAL     ? cell.real
         : cell.kind == TL_CELL_SIGNED ? (double) cell.integer
                                       : (double) cell.natural;
}

static void
append_number (TlCell cell, TlUnit unit, GString *out)
{
  char digits[24];

  if (cell.kind == TL_CELL_REAL)
    {
      tl_text_append_double (out, cell.real);
      return;
    }

  if (unit == TL_UNIT_BOOLEAN)
    g_strlcpy (digits, cell.natural != 0 ? "true" : "false", sizeof digits);
  else if (unit == TL_UNIT_ADDRESS)
    g_snprintf (digits, sizeof digits, "0x%" G_GINT64_MODIFIER "x", cell.natural);
  else if (cell.kind == TL_CELL_SIGNED)
    g_snprintf (digits, sizeof digits, "%" G_GINT64_FORMAT, cell.integer);
  else
    g_snprintf (digits, sizeof digits, "%" G_GUINT64_FORMAT, cell.natural);

  g_string_append (out, digits);
}

char *
tl_cell_to_string (TlCell cell, TlUnit unit)
{
  GString *out;

  if (cell.kind == TL_CELL_NULL)
    return g_strdup ("");
  if (tl_cell_is_text (cell))
    return tl_text_dup_printable (cell.text);

  if (cell.kind == TL_CELL_REAL && unit == TL_UNIT_COUNT)
    return g_strdup_printf ("%'.2f", cell.real);
  if (cell.kind == TL_CELL_REAL
      && (unit == TL_UNIT_BYTES || unit == TL_UNIT_DURATION || unit == TL_UNIT_TIME))
    cell = tl_cell_int ((gint64) CLAMP (cell.real, -0x1p62, 0x1p62));
  if (cell.kind == TL_CELL_SIGNED && cell.integer < 0 && (unit == TL_UNIT_COUNT || unit == TL_UNIT_BYTES))
    {
      g_autofree char *amount = tl_cell_to_string (tl_cell_uint (-cell.natural), unit);

      return g_strconcat ("-", amount, NULL);
    }

  switch (unit)
    {
    case TL_UNIT_BOOLEAN:
      return g_strdup (cell.natural != 0 ? _ ("yes") : _ ("no"));
    case TL_UNIT_COUNT:
      return tl_format_count (cell.natural);
    case TL_UNIT_BYTES:
      return tl_format_bytes (cell.natural);
    case TL_UNIT_DURATION:
      return tl_format_duration (cell.integer);
    case TL_UNIT_PERCENT:
      return g_strdup_printf (_ ("%.1f%%"), tl_cell_to_double (cell));
    case TL_UNIT_TIME:
      return tl_format_time (cell.integer, 1000);
    default:
      out = g_string_new (NULL);
      append_number (cell, unit, out);
      return g_string_free (out, FALSE);
    }
}

void
tl_cell_append_csv (TlCell cell, TlUnit unit, GString *out)
{
  if (tl_cell_is_text (cell))
    tl_text_append_csv (out, cell.text);
  else if (cell.kind != TL_CELL_NULL)
    append_number (cell, unit, out);
}

void
tl_cell_append_json (TlCell cell, TlUnit unit, GString *out)
{
  const char *quote = unit == TL_UNIT_ADDRESS ? "\"" : "";

  if (cell.kind == TL_CELL_NULL)
    g_string_append (out, "null");
  else if (tl_cell_is_text (cell))
    tl_text_append_json (out, cell.text);
  else if (cell.kind == TL_CELL_REAL)
    tl_text_append_json_double (out, cell.real);
  else
    {
      append_number (cell, unit, g_string_append (out, quote));
      g_string_append (out, quote);
    }
}

TlCell
tl_cell_add (TlCell a, TlCell b, int sign)
{
  if (a.kind == TL_CELL_REAL || b.kind == TL_CELL_REAL)
    return tl_cell_real (tl_cell_to_double (a) + sign * tl_cell_to_double (b));
  return tl_cell_int ((gint64) (a.natural + sign * b.natural));
}
