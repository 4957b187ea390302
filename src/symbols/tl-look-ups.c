#include "symbols/tl-look-ups.h"

#include "symbols/tl-demangle.h"

void
tl_look_ups_init (TlLookUps *self, const guint64 *addresses, guint n_addresses)
{
  *self = (TlLookUps){ addresses, n_addresses, g_new0 (TlLookUp, n_addresses),
                       g_array_new (FALSE, FALSE, sizeof (TlLookUpFrame)) };
  tl_pool_init (&self->strings);
}

void
tl_look_ups_clear (TlLookUps *self)
{
  g_clear_pointer (&self->look_ups, g_free);
  g_clear_pointer (&self->frames, g_array_unref);
  tl_pool_clear (&self->strings);
}

guint32
tl_look_ups_intern_span (TlLookUps *self, const guint8 *text, gsize length)
{
  return length > 0 ? tl_pool_add (&self->strings, text, length) : 0;
}

guint32
tl_look_ups_intern (TlLookUps *self, const char *text)
{
  return text != NULL ? tl_look_ups_intern_span (self, (const guint8 *) text, strlen (text)) : 0;
}

void
tl_look_ups_add (TlLookUps *self, guint index, TlLookUpFrame frame)
{
  if (self->look_ups[index].n_frames++ == 0)
    self->look_ups[index].first = self->frames->len;
  g_array_append_val (self->frames, frame);
}

void
tl_look_ups_offer_symbol (TlLookUps *self, guint index, const char *symbol, guint64 start)
{
  TlLookUp *answer = &self->look_ups[index];
  TlLookUpFrame *outermost;

  answer->function_offset = self->addresses[index] - start + 1;
  if (answer->n_frames == 0)
    tl_look_ups_add (self, index, (TlLookUpFrame){ 0 });
  outermost = &g_array_index (self->frames, TlLookUpFrame, answer->first + answer->n_frames - 1);

  /* GCC describes a C++ function with internal linkage by its bare name. The symbol has its parameters. */
  if (outermost->function == 0
      || (tl_is_mangled (symbol) && !tl_is_mangled (tl_pool_get (&self->strings, outermost->function))))
    outermost->function = tl_look_ups_intern (self, symbol);
}

GVariant *
tl_look_ups_serialize (const TlLookUps *self)
{
  guint32 n_strings = tl_pool_get_n_ids (&self->strings);
  g_autofree guint8 *is_function = g_new0 (guint8, n_strings);
  g_autoptr (GString) strings = g_string_new (NULL);

  for (guint i = 0; i < self->frames->len; i++)
    is_function[g_array_index (self->frames, TlLookUpFrame, i).function] = TRUE;

  for (guint32 id = 1; id < n_strings; id++)
    {
      const char *text = tl_pool_get (&self->strings, id);
      g_autofree char *demangled = !self->keeps_linker_names && is_function[id] ? tl_demangle (text) : NULL;
      g_autofree char *valid = g_utf8_make_valid (demangled != NULL ? demangled : text, -1);

      g_string_append_c (g_string_append (strings, valid), '\0');
    }

  return g_variant_new (TL_LOOK_UPS_FORMAT,
                        g_variant_new_fixed_array (G_VARIANT_TYPE ("(uuuu)"), self->look_ups,
                                                   self->n_addresses, sizeof (TlLookUp)),
                        g_variant_new_fixed_array (G_VARIANT_TYPE ("(uuuuuu)"), self->frames->data,
                                                   self->frames->len, sizeof (TlLookUpFrame)),
                        g_variant_new_fixed_array (G_VARIANT_TYPE_BYTE, strings->str, strings->len, 1));
}
