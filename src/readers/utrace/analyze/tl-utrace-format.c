#include "readers/utrace/analyze/tl-utrace-format.h"

#include <math.h>

#include "base/text/tl-text.h"

#define MAX_ARGS 255
#define MAX_WIDTH 512

enum
{
  CBOR_UNSIGNED,
  CBOR_NEGATIVE,
  CBOR_BYTES,
  CBOR_TEXT,
  CBOR_ARRAY,
  CBOR_MAP,
  CBOR_TAG,
  CBOR_SIMPLE
};

#define CBOR_TRUE 21

typedef struct
{
  const GArray *args;
  guint next;
  gboolean ran_out;
} Args;

typedef struct
{
  char flags[6];
  int width;
  int precision;       /* negative for none */
  gsize narrowed_size; /* what `h` or `hh` ask for, or 0 */
  char letter;
} Conversion;

static void
arg_clear (gpointer arg)
{
  g_free (((TlUtraceArg *) arg)->text);
}

static GArray *
args_new (void)
{
  GArray *args = g_array_new (FALSE, FALSE, sizeof (TlUtraceArg));

  g_array_set_clear_func (args, arg_clear);
  return args;
}

GArray *
tl_utrace_args_from_packed (TlCursor bytes)
{
  TlCursor descriptors = tl_cursor_split (&bytes, tl_cursor_u8 (&bytes));
  GArray *args = args_new ();

  while (tl_cursor_more (&descriptors))
    {
      guint8 descriptor = tl_cursor_u8 (&descriptors);
      TlUtraceArg arg = { .kind = descriptor >> 6, .size = descriptor & 0x3f };

      if (arg.kind == TL_UTRACE_ARG_TEXT)
        {
          if (arg.size != 1 && arg.size != 2 && arg.size != 4)
            break;
          arg.text = tl_text_decode (tl_cursor_split_terminated (&bytes, arg.size), arg.size);
        }
      else
        {
          guint64 bits = tl_cursor_uint (&bytes, arg.size);

          if (bytes.failed)
            break;
          if (arg.kind == TL_UTRACE_ARG_REAL)
            arg.real = tl_float_from_bits (bits, arg.size);
          else
            arg.integer = bits;
        }
      g_array_append_val (args, arg);
    }

  return args;
}

static double
half_from_bits (guint bits)
{
  int exponent = (int) (bits >> 10 & 0x1f);
  guint fraction = bits & 0x3ff;
  double magnitude = exponent == 0   ? ldexp (fraction, -24)
                     : exponent < 31 ? ldexp (fraction + 1024, exponent - 25)
                     : fraction == 0 ? INFINITY
                                     : NAN;

  return bits & 0x8000 ? -magnitude : magnitude;
}

GArray *
tl_utrace_args_from_cbor (TlCursor bytes)
{
  GArray *args = args_new ();

  while (tl_cursor_more (&bytes) && args->len < MAX_ARGS)
    {
      guint8 head = tl_cursor_u8 (&bytes);
      guint major = head >> 5;
      guint minor = head & 0x1f;
      gsize size = minor >= 24 && minor < 28 ? 1 << (minor - 24) : 0;
      guint64 value = size > 0 ? tl_cursor_big_endian (&bytes, size) : minor;
      TlCursor content = tl_cursor_split (&bytes, major == CBOR_BYTES || major == CBOR_TEXT ? value : 0);
      TlUtraceArg arg = { .kind = TL_UTRACE_ARG_INTEGER, .size = 8 };

      if (bytes.failed)
        break;

      if (major == CBOR_UNSIGNED || major == CBOR_NEGATIVE)
        arg.integer = major == CBOR_NEGATIVE ? ~value : value;
      else if (major == CBOR_TEXT)
        arg = (TlUtraceArg){ TL_UTRACE_ARG_TEXT, .text = tl_text_decode (content, 1) };
      else if (major == CBOR_BYTES)
        arg = (TlUtraceArg){ TL_UTRACE_ARG_TEXT, .text = tl_text_from_bytes_as_hex (content.at, value) };
      else if (major == CBOR_SIMPLE && size >= 2)
        arg = (TlUtraceArg){ TL_UTRACE_ARG_REAL,
                             .real = size == 2 ? half_from_bits (value) : tl_float_from_bits (value, size) };
      else if (major == CBOR_SIMPLE && minor < 28)
        arg.integer = value == CBOR_TRUE;
      else
        continue; /* The items of a container or tag follow it, and count as values of their own. */

      g_array_append_val (args, arg);
    }

  return args;
}

static const TlUtraceArg *
take_arg (Args *args)
{
  static const TlUtraceArg nothing = { 0 };

  args->ran_out |= args->next == args->args->len;
  return args->ran_out ? &nothing : &g_array_index (args->args, TlUtraceArg, args->next++);
}

static int
parse_amount (const char **format, Args *args)
{
  int amount = 0;

  if (**format == '*')
    {
      gint32 given = (gint32) take_arg (args)->integer;

      ++*format;
      return CLAMP (given, -MAX_WIDTH, MAX_WIDTH);
    }

  for (; g_ascii_isdigit (**format); ++*format)
    amount = MIN (amount * 10 + (**format - '0'), MAX_WIDTH);
  return amount;
}

/* Reads what follows a `%`. Returns where the conversion ends, or NULL if it is not one. */
static const char *
parse_conversion (const char *format, Args *args, Conversion *conversion)
{
  *conversion = (Conversion){ .precision = -1 };

  for (; *format != '\0' && strchr ("-+ #0", *format) != NULL; format++)
    if (strchr (conversion->flags, *format) == NULL)
      conversion->flags[strlen (conversion->flags)] = *format;

  conversion->width = parse_amount (&format, args);
  if (*format == '.')
    {
      format++;
      conversion->precision = parse_amount (&format, args);
    }

  if (*format == 'h')
    conversion->narrowed_size = format[1] == 'h' ? 1 : 2;
  format += strspn (format, "hljztL");

  conversion->letter = *format;
  return *format != '\0' && strchr ("diuoxXcpfFeEgGaAsSn", *format) != NULL ? format + 1 : NULL;
}

static void
append_padded (GString *out, const Conversion *conversion, const char *text, glong max_length)
{
  glong length = g_utf8_strlen (text, -1);
  gboolean on_left = conversion->width < 0 || strchr (conversion->flags, '-') != NULL;
  int padding;

  if (max_length >= 0)
    length = MIN (length, max_length);
  padding = (int) MAX (0, ABS (conversion->width) - length);

  g_string_append_printf (out, "%*s", on_left ? 0 : padding, "");
  g_string_append_len (out, text, g_utf8_offset_to_pointer (text, length) - text);
  g_string_append_printf (out, "%*s", on_left ? padding : 0, "");
}

/* The specifications built here hold nothing from the trace but flags and a letter from fixed sets. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral"

static void
append_integer (GString *out, const Conversion *conversion, const TlUtraceArg *arg)
{
  gboolean is_signed = conversion->letter == 'd' || conversion->letter == 'i';
  gsize size = conversion->narrowed_size != 0 ? conversion->narrowed_size : CLAMP (arg->size, 4, 8);
  guint64 value = is_signed ? (guint64) tl_sign_extend (arg->integer, 8 * size)
                            : arg->integer & (G_MAXUINT64 >> (64 - 8 * size));
  gboolean is_pointer = conversion->letter == 'p';
  char specification[24];

  g_snprintf (specification, sizeof specification, "%%%s%s*.*ll%c", is_pointer ? "#" : "", conversion->flags,
              is_pointer ? 'x' : conversion->letter);
  g_string_append_printf (out, specification, conversion->width, conversion->precision,
                          (unsigned long long) value);
}

static void
append_real (GString *out, const Conversion *conversion, double value)
{
  gsize start = out->len;
  char specification[24];

  g_snprintf (specification, sizeof specification, "%%%s*.*%c", conversion->flags, conversion->letter);
  g_string_append_printf (out, specification, conversion->width, conversion->precision, value);
  /* The program wrote a point, whatever the reader's locale. */
  g_strdelimit (out->str + start, ",", '.');
}

#pragma GCC diagnostic pop

static void
append_conversion (GString *out, const Conversion *conversion, const TlUtraceArg *arg)
{
  char character[8] = { 0 };

  if (conversion->letter == 's' || conversion->letter == 'S')
    append_padded (out, conversion, arg->text != NULL ? arg->text : "", conversion->precision);
  else if (conversion->letter == 'c')
    {
      g_unichar_to_utf8 (g_unichar_validate (arg->integer) ? arg->integer : 0xfffd, character);
      append_padded (out, conversion, character, -1);
    }
  else if (strchr ("fFeEgGaA", conversion->letter) != NULL)
    append_real (out, conversion, arg->real);
  else if (conversion->letter != 'n')
    append_integer (out, conversion, arg);
}

char *
tl_utrace_format (const char *format, const GArray *args)
{
  GString *out = g_string_new (NULL);
  Args remaining = { args, 0, FALSE };

  while (*format != '\0')
    {
      Args after = remaining;
      Conversion conversion;
      const char *end = *format == '%' ? parse_conversion (format + 1, &after, &conversion) : NULL;
      const TlUtraceArg *arg = end != NULL ? take_arg (&after) : NULL;

      if (arg != NULL && !after.ran_out)
        {
          append_conversion (out, &conversion, arg);
          remaining = after;
          format = end;
        }
      else
        {
          g_string_append_c (out, *format);
          format += format[0] == '%' && format[1] == '%' ? 2 : 1;
        }
    }

  return g_string_free (out, FALSE);
}
