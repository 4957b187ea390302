/* The rules that choose blocks by when they were allocated and freed, against the markers A to D. */

#pragma once

#include "query/tl-query.h"

G_BEGIN_DECLS

#define TL_N_MARKERS 4

/* The markers between which a time must lie, both included: 'A' to 'D', or 0 for no limit. A small letter
 * leaves the marker's own time out. */
typedef struct
{
  char from;
  char to;
} TlBounds;

typedef struct
{
  TlBounds allocated;
  TlBounds freed;
  int sign; /* how such blocks count towards a change in size; 0 for an unused one */
} TlLifetime;

typedef enum
{
  TL_PAGING_ANY,
  TL_PAGING_OUT, /* a page of the block went to swap between A and B */
  TL_PAGING_IN,
} TlPaging;

/* What a rule asks of a block beyond its lifetimes. */
typedef enum
{
  TL_CONDITION_NONE,
  TL_CONDITION_AT_PEAK,
  TL_CONDITION_TEMPORARY,
} TlBlockCondition;

typedef struct
{
  const char *name;
  const char *alias;   /* Unreal Insights' id, or NULL */
  const char *title;   /* marked with N_() */
  const char *meaning; /* likewise */
  guint n_markers;
  TlLifetime lifetimes[2]; /* a block is taken if it has either */
  TlPaging paging;
  TlBlockCondition condition;
} TlLifetimeRule;

/* Ends with an empty one. The first is the default, and may go without its marker. */
extern const TlLifetimeRule tl_lifetime_rules[];

/* Reads --rule and --at. With a NULL @snapshot, only their spelling is checked. */
const TlLifetimeRule *tl_lifetime_rule_read (const TlQuery *query, const TlSnapshot *snapshot,
                                             TlTime markers[TL_N_MARKERS], GError **error);

/* The times within @bounds. An unlimited end is TL_TIME_MAX, which also stands for never. */
TlRange tl_bounds_resolve (TlBounds bounds, const TlTime markers[TL_N_MARKERS]);

G_END_DECLS
