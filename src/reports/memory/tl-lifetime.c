#include "reports/memory/tl-lifetime.h"

#include <glib/gi18n.h>

#include "base/text/tl-error.h"
#include "query/tl-query-time.h"

const TlLifetimeRule tl_lifetime_rules[] = {
  { "live",
    NULL,
    N_ ("Live at the End"),
    N_ ("Allocated by A, and not yet freed"),
    1,
    { { { 0, 'A' }, { 'a' }, 1 } } },
  { "all", NULL, N_ ("All Blocks"), N_ ("Every block, freed or not"), 0, { { .sign = 1 } } },
  { "peak",
    NULL,
    N_ ("Live at the Peak"),
    N_ ("Live when the most memory was in use"),
    0,
    { { .sign = 1 } },
    .condition = TL_CONDITION_AT_PEAK },
  { "temporary",
    NULL,
    N_ ("Temporary"),
    N_ ("Freed before any other block was allocated or freed"),
    0,
    { { .sign = 1 } },
    .condition = TL_CONDITION_TEMPORARY },
  { "leaks",
    "AaBCf",
    N_ ("Leaks"),
    N_ ("Allocated between A and B, and not freed before C"),
    3,
    { { { 'A', 'B' }, { 'C' }, 1 } } },
  { "growth",
    "AaBf",
    N_ ("Growth"),
    N_ ("Allocated between A and B, and not freed before B"),
    2,
    { { { 'A', 'B' }, { 'B' }, 1 } } },
  { "decline",
    "aAfB",
    N_ ("Decline"),
    N_ ("Allocated by A, and freed between A and B"),
    2,
    { { { 0, 'A' }, { 'A', 'B' }, 1 } } },
  { "growth-and-decline",
    "aAfaBf",
    N_ ("Growth and Decline"),
    N_ ("What grew between A and B, and what declined"),
    2,
    { { { 'A', 'B' }, { 'B' }, 1 }, { { 0, 'A' }, { 'A', 'B' }, -1 } } },
  { "active",
    "aAf",
    N_ ("Active"),
    N_ ("Allocated by A, and not freed before A"),
    1,
    { { { 0, 'A' }, { 'A' }, 1 } } },
  { "active-at-either",
    NULL,
    N_ ("Active at Either"),
    N_ ("Active at A, at B, or at both"),
    2,
    { { { 0, 'B' }, { 'B' }, 1 }, { { 0, 'A' }, { 'A' }, -1 } } },
  { "active-at-one",
    NULL,
    N_ ("Active at Only One"),
    N_ ("Active at A or at B, but not at both"),
    2,
    { { { 'a', 'B' }, { 'B' }, 1 }, { { 0, 'A' }, { 'A', 'b' }, -1 } } },
  { "before", "afA", N_ ("Before"), N_ ("Allocated and freed by A"), 1, { { { 0 }, { 0, 'A' }, 1 } } },
  { "after", "Aaf", N_ ("After"), N_ ("Allocated at A or later"), 1, { { { 'A' }, { 0 }, 1 } } },
  { "allocated",
    "AaB",
    N_ ("Allocated"),
    N_ ("Allocated between A and B"),
    2,
    { { { 'A', 'B' }, { 0 }, 1 } } },
  { "freed", "AfB", N_ ("Freed"), N_ ("Freed between A and B"), 2, { { { 0 }, { 'A', 'B' }, 1 } } },
  { "short-lived",
    "AafB",
    N_ ("Short-Lived"),
    N_ ("Allocated and freed between A and B"),
    2,
    { { { 'A' }, { 0, 'B' }, 1 } } },
  { "long-lived",
    "aABf",
    N_ ("Long-Lived"),
    N_ ("Allocated by A, and not freed before B"),
    2,
    { { { 0, 'A' }, { 'B' }, 1 } } },
  { "limited-lifetime",
    "AaBfC",
    N_ ("Limited Lifetime"),
    N_ ("Allocated between A and B, and freed between B and C"),
    3,
    { { { 'A', 'B' }, { 'B', 'C' }, 1 } } },
  { "long-lived-decline",
    "aABfC",
    N_ ("Decline of Long-Lived"),
    N_ ("Allocated by A, and freed between B and C"),
    3,
    { { { 0, 'A' }, { 'B', 'C' }, 1 } } },
  { "specific-lifetime",
    "AaBCfD",
    N_ ("Specific Lifetime"),
    N_ ("Allocated between A and B, and freed between C and D"),
    4,
    { { { 'A', 'B' }, { 'C', 'D' }, 1 } } },
  { "paged-out",
    "AoB",
    N_ ("Paged Out"),
    N_ ("Live between A and B, with a page that went to swap then"),
    2,
    { { { 0, 'B' }, { 'A' }, 1 } },
    TL_PAGING_OUT },
  { "paged-in",
    "AiB",
    N_ ("Paged In"),
    N_ ("Live between A and B, with a page that left swap then"),
    2,
    { { { 0, 'B' }, { 'A' }, 1 } },
    TL_PAGING_IN },
  { NULL },
};

static const TlLifetimeRule *
find_rule (const TlQuery *query, GError **error)
{
  const char *names[G_N_ELEMENTS (tl_lifetime_rules)] = { NULL };
  const char *given = tl_query_get (query, TL_OPTION_RULE);
  guint index;

  /* The ids differ only in their case. */
  for (index = 0; tl_lifetime_rules[index].name != NULL; index++)
    {
      if (given != NULL && g_strcmp0 (given, tl_lifetime_rules[index].alias) == 0)
        return &tl_lifetime_rules[index];
      names[index] = tl_lifetime_rules[index].name;
    }
  return tl_query_get_choice (query, TL_OPTION_RULE, names, &index, error) ? &tl_lifetime_rules[index] : NULL;
}

const TlLifetimeRule *
tl_lifetime_rule_read (const TlQuery *query, const TlSnapshot *snapshot, TlTime markers[TL_N_MARKERS],
                       GError **error)
{
  const TlLifetimeRule *rule = find_rule (query, error);
  guint n_given = tl_query_count (query, TL_OPTION_AT);

  if (rule == NULL)
    return NULL;
  if (n_given != rule->n_markers && !(rule == tl_lifetime_rules && n_given == 0))
    {
      g_set_error (error, TL_ERROR, TL_ERROR_USAGE, _ ("The rule “%s” takes %u --at, not %u: %s."),
                   rule->name, rule->n_markers, n_given, _ (rule->meaning));
      return NULL;
    }

  markers[0] = TL_TIME_MAX - 2;
  for (guint i = 0; i < n_given; i++)
    {
      if (!tl_resolve_time (tl_query_get_nth (query, TL_OPTION_AT, i), snapshot,
                            i > 0 ? markers[i - 1] - 1 : TL_TIME_MIN, &markers[i], error))
        return NULL;
      if (snapshot != NULL && i > 0 && markers[i] < markers[i - 1])
        {
          g_set_error (error, TL_ERROR, TL_ERROR_USAGE, _ ("Marker %c (%s) lies before marker %c (%s)."),
                       'A' + i, tl_query_get_nth (query, TL_OPTION_AT, i)->text, 'A' + i - 1,
                       tl_query_get_nth (query, TL_OPTION_AT, i - 1)->text);
          return NULL;
        }
    }
  return rule;
}

TlRange
tl_bounds_resolve (TlBounds bounds, const TlTime markers[TL_N_MARKERS])
{
  return (TlRange){
    bounds.from != 0 ? markers[g_ascii_toupper (bounds.from) - 'A'] + (g_ascii_islower (bounds.from) ? 1 : 0)
                     : TL_TIME_MIN,
    bounds.to != 0 ? markers[g_ascii_toupper (bounds.to) - 'A'] + (g_ascii_isupper (bounds.to) ? 1 : 0)
                   : TL_TIME_MAX,
  };
}
