/* The patterns that users type: `*` and `?` are the only wildcards, and case is ignored. */

#pragma once

#include <glib.h>

/* Returns NULL for a NULL @pattern. */
GPatternSpec *tl_pattern_new (const char *pattern);

/* The same, but it matches anywhere in a text. */
GPatternSpec *tl_pattern_new_anywhere (const char *pattern);

/* A NULL @pattern matches everything. A NULL @text is empty. */
gboolean tl_pattern_match (GPatternSpec *pattern, const char *text);
