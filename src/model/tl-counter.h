/* A number that changes over time. Every 16 values have their extremes stored above them, and so on upwards,
 * so that a graph costs pixels instead of values and loses no peak. */

#pragma once

#include "base/containers/tl-vector.h"
#include "model/tl-table-info.h"

#define TL_COUNTER_LEVELS 7

typedef struct
{
  TlTime time;
  union
  {
    gint64 integer;
    double real;
  };
} TlCounterValue;

/* `low` is above `high` when there is no finite value. */
typedef struct
{
  double low;
  double high;
} TlExtremes;

/* All but the first count bytes of memory. */
typedef enum
{
  TL_COUNTER_PLAIN,
  TL_COUNTER_ROOT_HEAP, /* its live blocks; it has the name that they have for their heap */
  TL_COUNTER_HEAP,      /* what a heap inside another has taken from that */
  TL_COUNTER_SWAP,
  TL_COUNTER_TAG,   /* of Unreal's Low-Level Memory tracker */
  TL_COUNTER_TOTAL, /* any other that the producer sampled, such as the resident size */
} TlCounterKind;

typedef struct
{
  guint32 name; /* a TlName */
  gboolean is_real;
  TlVector values;
  TlVector *levels[TL_COUNTER_LEVELS];
  TlCounterKind kind;
  const char *group; /* marked with N_(); NULL for the usual group of its kind */
} TlCounter;

/* Counters are not rows of a table. This stands for them where a table is named, as in a recording hint. */
extern const TlTableInfo tl_counter_values_info;

TlCounter *tl_counter_new (guint32 name, gboolean is_real);
void tl_counter_free (TlCounter *self);
void tl_counter_append (TlCounter *self, TlCounterValue value);
/* The same, but it drops a value that repeats the last, and holds back a time that would go backwards. */
void tl_counter_set (TlCounter *self, TlCounterValue value);

/* A counter as it was at one moment, for any thread. */
typedef struct
{
  guint32 name;
  gboolean is_real;
  TlRows values;
  TlVector *const *levels;
  TlCounterKind kind;
  const char *group; /* marked with N_(); NULL for the usual group of its kind */
} TlCounterView;

TlCounterView tl_counter_view (const TlCounter *self);

static inline double
tl_counter_view_get (const TlCounterView *view, guint32 row)
{
  const TlCounterValue *value = tl_rows_get (view->values, TlCounterValue, row);

  return view->is_real ? value->real : (double) value->integer;
}

static inline guint32
tl_counter_view_count_before (const TlCounterView *view, TlTime time)
{
  return tl_rows_count_below (view->values, offsetof (TlCounterValue, time), time);
}

/* Of the rows [first, end). */
TlExtremes tl_counter_view_get_extremes (const TlCounterView *view, guint32 first, guint32 end);

/* The last row of [first, end) that has the highest value. There must be a finite one. */
guint32 tl_counter_view_find_highest (const TlCounterView *view, guint32 first, guint32 end);
