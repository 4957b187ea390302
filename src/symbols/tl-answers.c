#include "symbols/tl-answers.h"

#include "symbols/tl-demangle.h"

void
tl_answers_init (TlAnswers *self, const guint64 *addresses, guint n_addresses)
{
  *self = (TlAnswers){ addresses, n_addresses, g_new0 (TlAnswer, n_addresses),
                       g_array_new (FALSE, FALSE, sizeof (TlAnswerFrame)) };
  tl_pool_init (&self->strings);
}

void
tl_answers_clear (TlAnswers *self)
{
  g_clear_pointer (&self->answers, g_free);
  g_clear_pointer (&self->frames, g_array_unref);
  tl_pool_clear (&self->strings);
}

guint32
tl_answers_intern_span (TlAnswers *self, const guint8 *text, gsize length)
{
  return length > 0 ? tl_pool_add (&self->strings, text, length) : 0;
}

guint32
tl_answers_intern (TlAnswers *self, const char *text)
{
  return text != NULL ? tl_answers_intern_span (self, (const guint8 *) text, strlen (text)) : 0;
}

void
tl_answers_add (TlAnswers *self, guint index, TlAnswerFrame frame)
{
  if (self->answers[index].n_frames++ == 0)
    self->answers[index].first = self->frames->len;
  g_array_append_val (self->frames, frame);
}

void
tl_answers_offer_symbol (TlAnswers *self, guint index, const char *symbol, guint64 start)
{
  TlAnswer *answer = &self->answers[index];
  TlAnswerFrame *outermost;

  answer->function_offset = self->addresses[index] - start + 1;
  if (answer->n_frames == 0)
    tl_answers_add (self, index, (TlAnswerFrame){ 0 });
  outermost = &g_array_index (self->frames, TlAnswerFrame, answer->first + answer->n_frames - 1);

  /* GCC describes a C++ function with internal linkage by its bare name. The symbol has its parameters. */
  if (outermost->function == 0
      || (tl_is_mangled (symbol) && !tl_is_mangled (tl_pool_get (&self->strings, outermost->function))))
    outermost->function = tl_answers_intern (self, symbol);
}

GVariant *
tl_answers_serialize (const TlAnswers *self)
{
  guint32 n_strings = tl_pool_get_n_ids (&self->strings);
  g_autofree guint8 *is_function = g_new0 (guint8, n_strings);
  g_autoptr (GString) strings = g_string_new (NULL);

  for (guint i = 0; i < self->frames->len; i++)
    is_function[g_array_index (self->frames, TlAnswerFrame, i).function] = TRUE;

  for (guint32 id = 1; id < n_strings; id++)
    {
      const char *text = tl_pool_get (&self->strings, id);
      g_autofree char *demangled = !self->keeps_linker_names && is_function[id] ? tl_demangle (text) : NULL;
      g_autofree char *valid = g_utf8_make_valid (demangled != NULL ? demangled : text, -1);

      g_string_append_c (g_string_append (strings, valid), '\0');
    }

  return g_variant_new (TL_ANSWERS_FORMAT,
                        g_variant_new_fixed_array (G_VARIANT_TYPE ("(uuuu)"), self->answers,
                                                   self->n_addresses, sizeof (TlAnswer)),
                        g_variant_new_fixed_array (G_VARIANT_TYPE ("(uuuuuu)"), self->frames->data,
                                                   self->frames->len, sizeof (TlAnswerFrame)),
                        g_variant_new_fixed_array (G_VARIANT_TYPE_BYTE, strings->str, strings->len, 1));
}
