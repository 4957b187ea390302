#include "base/text/tl-pattern.h"

#include "base/text/tl-text.h"

GPatternSpec *
tl_pattern_new (const char *pattern)
{
  g_autofree char *folded = pattern != NULL ? tl_text_fold (pattern) : NULL;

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
  g_autofree char *folded = pattern != NULL ? tl_text_fold (text != NULL ? text : "") : NULL;

  return pattern == NULL || g_pattern_spec_match_string (pattern, folded);
}
