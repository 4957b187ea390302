#include "base/text/tl-names.h"

static void
test_the_function_survives (void)
{
  static const char *const cases[][2] = {
    { "std::map<int, std::vector<int, std::allocator<int> >, std::less<int> >::operator[](int const&)",
      "std::map<…>::operator[](…)" },
    { "void std::__introsort_loop<double*, long, __gnu_cxx::__ops::_Iter_less_iter>(double*, double*, long)",
      "std::__introsort_loop<…>(…)" },
    { "std::basic_ostream<char, std::char_traits<char> >& std::operator<< <std::char_traits<char> "
      ">(std::basic_ostream<char>&, char const*)",
      "std::operator<< <…>(…)" },
    { "unsigned long (anonymous namespace)::Table<std::pair<int, int> >::operator()(int) const",
      "Table<…>::operator()(…) const" },
    { "game::Level::update(float, std::vector<int>&)::{lambda(int, float)#2}::operator()(int, float) const",
      "game::Level::update(…)::{lambda#2}::operator()(…) const" },
    { "void scale<Shape<(3>2), float>, 128>(float*, float const*, int)", "scale<…>(…)" },
    { "<alloc::vec::Vec<T,A> as core::ops::drop::Drop>::drop::h0123456789abcdef",
      "alloc::vec::Vec<…>::drop" },
    { "core::ptr::drop_in_place<alloc::boxed::Box<dyn Fn() -> u32>>", "core::ptr::drop_in_place<…>" },
    { "short<int>(x)" },
    { "Memcpy DtoD (Device -> Device), and then some more words" },
    { "autograd::engine::evaluate_function: ConvolutionBackward0" },
    { "One process read 83.1 KiB again (see std::ifstream), though nothing changed" },
    { "unbalanced::brackets<are<never<touched, whatever their length may be" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *brief = tl_name_shorten (cases[i][0]);

      g_assert_cmpstr (brief, ==, cases[i][cases[i][1] != NULL]);
    }
}

/* Names of random brackets must neither crash the shortening, nor read alike after it. */
static void
test_different_names_stay_different (void)
{
  static const char *const parts[] = { "<", ">",        "(",   ")", "{lambda(", "}", "::",
                                       " ", "operator", "int", "é", " as ",     "," };
  g_autoptr (GPtrArray) names = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GHashTable) seen = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  g_autoptr (GHashTable) distinct = NULL;

  for (guint i = 0; i < 20000; i++)
    {
      GString *name = g_string_new (i % 2 == 0 ? "<" : "");

      g_string_append (name, "some_long_namespace::and_a_long_class_name");
      for (int n = g_rand_int_range (rand, 0, 8); n > 0; n--)
        g_string_append (name, parts[g_rand_int_range (rand, 0, G_N_ELEMENTS (parts))]);
      g_ptr_array_add (names, g_string_free (name, FALSE));
    }

  distinct = tl_names_tell_apart (names);
  for (guint i = 0; i < names->len; i++)
    {
      char *brief = g_hash_table_contains (distinct, names->pdata[i])
                        ? g_strdup (g_hash_table_lookup (distinct, names->pdata[i]))
                        : tl_name_shorten (names->pdata[i]);

      g_assert_true (g_utf8_validate (brief, -1, NULL));
      g_free (tl_name_dup_last_part (brief));
      if (g_hash_table_contains (seen, brief))
        g_assert_cmpstr (g_hash_table_lookup (seen, brief), ==, names->pdata[i]);
      g_hash_table_insert (seen, brief, names->pdata[i]);
    }
}

static void
test_paths (void)
{
  g_autofree char *brief = tl_path_shorten ("/Engine/EngineResources/Textures/WhiteSquareTexture");

  g_assert_cmpstr (brief, ==, "/Engine/…/WhiteSquareTexture");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/names/function-survives", test_the_function_survives);
  g_test_add_func ("/names/stay-different", test_different_names_stay_different);
  g_test_add_func ("/names/paths", test_paths);
  return g_test_run ();
}
