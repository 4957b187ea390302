#include "base/tl-pattern.h"

static char *
fold (const char *text)
{
  g_autofree char *valid = NULL;

  if (g_str_is_ascii (text))
    return g_ascii_strdown (text, -1);

  valid = g_utf8_make_valid (text, -1);
  return g_utf8_casefold (valid, -1);
}

GPatternSpec *
tl_pattern_new (const char *pattern)
{
  g_autofree char *folded = pattern != NULL ? fold (pattern) : NULL;

  return folded != NULL ? g_pattern_spec_new (folded) : NULL;
}

GPatternSpec *
tl_pattern_new_anywhere (const char *pattern)
{
  g_autofree char *anywhere = pattern != NULL ? g_strconcat ("*", pattern, "*", NULL) : NULL;

  return tl_pattern_new (anywhere);
}

gboolean
tl_pattern_match (GPatternSpec *pattern, const char *text)
{
  g_autofree char *folded = pattern != NULL ? fold (text != NULL ? text : "") : NULL;

  return pattern == NULL || g_pattern_spec_match_string (pattern, folded);
}
