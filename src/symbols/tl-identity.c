#include "symbols/tl-identity.h"

#include "model/tl-code.h"

#define MIN_DIGITS 4
#define MAX_DIGITS 128

gboolean
tl_identity_is_valid (const char *identity)
{
  gsize length = identity != NULL ? strspn (identity, "0123456789abcdefABCDEF") : 0;

  return length >= MIN_DIGITS && length <= MAX_DIGITS && identity[length] == '\0';
}

static char
get_digit (const char *identity, gsize index)
{
  return index < strnlen (identity, index + 1) ? g_ascii_tolower (identity[index]) : (char) '0';
}

gboolean
tl_identity_matches (const char *recorded, const char *found, guint digits)
{
  /* Some producers keep only 16 bytes of a longer id. */
  gsize compared = MIN (digits, MAX (strlen (recorded), TL_GUID_DIGITS));

  for (gsize i = 0; i < compared; i++)
    if (get_digit (recorded, i) != get_digit (found, i))
      return FALSE;
  return TRUE;
}

GStrv
tl_identity_list_build_ids (const char *recorded)
{
  static const gsize usual_lengths[] = { 16, 32 };
  g_autoptr (GStrvBuilder) ids = g_strv_builder_new ();
  g_autofree char *whole = g_ascii_strdown (recorded, -1);

  for (gsize i = 0; i < G_N_ELEMENTS (usual_lengths); i++)
    if (usual_lengths[i] < strlen (whole)
        && usual_lengths[i] + strspn (whole + usual_lengths[i], "0") == strlen (whole))
      {
        g_autofree char *cut = g_strndup (whole, usual_lengths[i]);

        g_strv_builder_add (ids, cut);
      }
  g_strv_builder_add (ids, whole);
  return g_strv_builder_end (ids);
}

char *
tl_identity_swap_guid (const char *identity)
{
  static const guint8 order[] = { 3, 2, 1, 0, 5, 4, 7, 6, 8, 9, 10, 11, 12, 13, 14, 15 };
  char *swapped = g_malloc0 (TL_GUID_DIGITS + 1);

  for (gsize i = 0; i < TL_GUID_DIGITS; i++)
    swapped[i] = get_digit (identity, (gsize) order[i / 2] * 2 + i % 2);
  return swapped;
}

char *
tl_identity_dup_debug_path (const char *build_id)
{
  return g_strdup_printf (".build-id/%.2s/%s.debug", build_id, build_id + 2);
}
