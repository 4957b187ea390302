#include "base/containers/tl-id-map.h"
#include "base/containers/tl-interval-set.h"
#include "base/text/tl-pattern.h"
#include "base/text/tl-text.h"

static void
test_id_map_agrees_with_hash_table (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  g_autoptr (GHashTable) oracle = g_hash_table_new (NULL, NULL);
  g_auto (TlIdMap) map = { 0 };

  for (guint32 id = 1; id < 50000; id++)
    {
      gsize key = (gsize) g_rand_int_range (rand, 0, 3000) * 16;
      guint32 before = GPOINTER_TO_UINT (g_hash_table_lookup (oracle, GSIZE_TO_POINTER (key)));
      gboolean inserts = g_rand_boolean (rand);

      g_assert_cmpuint (inserts ? tl_id_map_insert (&map, key, id) : tl_id_map_remove (&map, key), ==,
                        before);
      g_hash_table_insert (oracle, GSIZE_TO_POINTER (key), GUINT_TO_POINTER (inserts ? id : 0));
    }
}

static void
test_interval_set_agrees_with_bitmap (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (2);
  g_auto (TlIntervalSet) set = { 0 };
  guint8 bitmap[600] = { 0 };

  for (guint round = 0; round < 5000; round++)
    {
      guint from = g_rand_int_range (rand, 0, 560), to = from + g_rand_int_range (rand, 0, 40), overlap = 0;
      gboolean adds = g_rand_boolean (rand);

      for (guint i = from; i < to; bitmap[i++] = adds)
        overlap += bitmap[i];
      g_assert_cmpuint (adds ? tl_interval_set_add (&set, from, to) : tl_interval_set_remove (&set, from, to),
                        ==, overlap);
    }
}

static void
test_cursor_stays_failed (void)
{
  TlCursor cursor = tl_cursor ("\x01\x80\x80", 3);

  g_assert_cmpuint (tl_cursor_leb (&cursor), ==, 1);
  g_assert_cmpuint (tl_cursor_leb (&cursor), ==, 0);
  g_assert_true (cursor.failed);
  g_assert_null (tl_cursor_take (&cursor, 1));
}

static void
test_only_two_wildcards (void)
{
  g_autoptr (GPatternSpec) pattern = tl_pattern_new ("op[?]*");

  g_assert_true (tl_pattern_match (pattern, "OP[1] tail"));
  g_assert_false (tl_pattern_match (pattern, "op1"));
}

static void
test_text_is_inert (void)
{
  g_autofree char *printable = tl_text_dup_printable ("a\033[2J\nb");
  g_autoptr (GString) field = g_string_new (NULL);

  g_assert_null (strpbrk (printable, "\033\n"));
  tl_text_append_csv (field, "=1+1");
  g_assert_cmpint (field->str[field->str[0] == '"'], !=, '=');
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/base/id-map", test_id_map_agrees_with_hash_table);
  g_test_add_func ("/base/interval-set", test_interval_set_agrees_with_bitmap);
  g_test_add_func ("/base/cursor", test_cursor_stays_failed);
  g_test_add_func ("/base/pattern", test_only_two_wildcards);
  g_test_add_func ("/base/inert-text", test_text_is_inert);
  return g_test_run ();
}
