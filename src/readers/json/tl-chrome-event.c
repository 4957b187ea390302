#include "readers/json/tl-chrome-event.h"

#include <math.h>

#define MAX_MICROSECONDS ((guint64) G_MAXINT64 / 4000)
#define MAX_DIGITS 18

static TlCursor *
find_slot (TlChromeEvent *self, TlCursor key)
{
  switch (tl_cursor_peek (key))
    {
    case 'n':
      return tl_cursor_is (key, "name") ? &self->name : NULL;
    case 'c':
      return tl_cursor_is (key, "cat") ? &self->category : NULL;
    case 'p':
      return tl_cursor_is (key, "pid") ? &self->process : NULL;
    case 't':
      return tl_cursor_is (key, "ts") ? &self->time : tl_cursor_is (key, "tid") ? &self->thread : NULL;
    case 'd':
      return tl_cursor_is (key, "dur") ? &self->duration : NULL;
    case 'b':
      return tl_cursor_is (key, "bp") ? &self->binding : NULL;
    case 'i':
      return tl_cursor_is (key, "id") || tl_cursor_is (key, "id2.global") ? &self->id
             : tl_cursor_is (key, "id2.local")                            ? &self->local_id
                                                                          : NULL;
    default:
      return NULL;
    }
}

void
tl_chrome_event_init (TlChromeEvent *self, const TlJsonField *fields, guint n_fields)
{
  TlCursor none = tl_cursor_for_text ("");

  *self = (TlChromeEvent){ '\0', none, none, none, none, none, none, none, none, none, fields, n_fields };
  for (const TlJsonField *field = fields; field < fields + n_fields; field++)
    {
      TlCursor *slot = find_slot (self, field->key);

      if (slot != NULL)
        *slot = field->value;
      else if (tl_cursor_is (field->key, "ph"))
        self->phase = tl_cursor_peek (field->value);
    }
}

TlCursor
tl_chrome_event_get_argument (const TlChromeEvent *self, const char *wanted)
{
  TlCursor name;

  for (guint i = 0; i < self->n_fields; i++)
    if (tl_chrome_get_argument_name (&self->fields[i], &name) && tl_cursor_is (name, wanted))
      return self->fields[i].value;
  return tl_cursor_for_text ("");
}

/* A long double has the 64 bits that an exponent's form may need. */
static gboolean
parse_scientific (TlCursor text, TlTime *time)
{
  TlCursor exponent = text;
  long double value = 0;
  guint64 power;
  int shift = 3, sign;
  gboolean is_fraction = FALSE;

  for (char c; (c = (char) tl_cursor_u8 (&exponent)) != '\0' && (c | ' ') != 'e';)
    if (c == '.')
      is_fraction = TRUE;
    else if (g_ascii_isdigit (c))
      {
        value = value * 10 + (c - '0');
        shift -= is_fraction;
      }
  sign = tl_cursor_skip (&exponent, "-") ? -1 : 1;
  tl_cursor_skip (&exponent, "+");
  if (tl_cursor_scan_digits (&exponent, 10, &power) == 0 || power > MAX_DIGITS * 2
      || tl_cursor_more (&exponent))
    return FALSE;
  value *= powl (10, shift + sign * (int) power);
  *time = value < 0x1p61L ? llroundl (value) * (tl_cursor_peek (text) == '-' ? -1 : 1) : 0;
  return value < 0x1p61L;
}

gboolean
tl_chrome_parse_time (TlCursor text, TlTime *time)
{
  TlCursor rest = text;
  gboolean is_negative = tl_cursor_skip (&rest, "-");
  guint64 whole, tenths = 0;
  guint n_digits = tl_cursor_scan_digits (&rest, 10, &whole);

  if (tl_cursor_skip (&rest, "."))
    tenths = tl_cursor_scan_fraction (&rest, 10000);
  if (G_UNLIKELY (tl_cursor_more (&rest)))
    return parse_scientific (text, time);
  if (n_digits == 0 || n_digits > MAX_DIGITS || whole > MAX_MICROSECONDS)
    return FALSE;
  *time = (TlTime) (whole * 1000 + (tenths + 5) / 10) * (is_negative ? -1 : 1);
  return TRUE;
}
