/* A report's options, as typed values. A mark or a frame number stays as it is until a report runs, because
 * it means a different time in each trace. */

#pragma once

#include "model/tl-frames.h"

typedef enum
{
  TL_OPTION_FROM,
  TL_OPTION_TO,
  TL_OPTION_REGION,
  TL_OPTION_FRAME,
  TL_OPTION_PHASE,
  TL_OPTION_DURING,
  TL_OPTION_METADATA,
  TL_OPTION_STACK,
  TL_OPTION_THREAD,
  TL_OPTION_CATEGORY,
  TL_OPTION_MATCH,
  TL_OPTION_SORT,
  TL_OPTION_LIMIT,
  TL_OPTION_EXACT,
  TL_OPTION_BY,
  TL_OPTION_HEAP,
  TL_OPTION_RULE,
  TL_OPTION_AT,
  TL_OPTION_SKIP_FRAMES,
  TL_OPTION_TIMER,
  TL_OPTION_BOTTOM_UP,
  TL_OPTION_BY_THREAD,
  TL_OPTION_RENDERING_FRAME,
  TL_OPTION_LEVEL,
  TL_OPTION_PATH,
  TL_OPTION_SOURCE,
  TL_OPTION_BY_COUNT,
  TL_OPTION_EVENT,
  TL_OPTION_INCLUDE_IDLE,
  TL_OPTION_MODULE,
  TL_OPTION_FUNCTION,
  TL_OPTION_INLINES,
  TL_OPTION_BUCKET_SIZE,
  TL_OPTION_ADDRESSES,
  TL_OPTION_CUTOFF,
  TL_OPTION_PERIOD,
  TL_OPTION_KIND,
  TL_OPTION_METRIC,
  TL_OPTION_PER,
  TL_OPTION_BASE_FROM,
  TL_OPTION_BASE_TO,
  TL_OPTION_HIDE,
  TL_OPTION_FOLD_RECURSION,
  TL_OPTION_TASK,
  TL_OPTION_ON,
  TL_OPTION_SQL,
  TL_N_OPTIONS,
} TlOption;

#define TL_OPTION_BIT(option) ((guint64) 1 << (option))
#define TL_TAKES(option) TL_OPTION_BIT (TL_OPTION_##option)
#define TL_TAKES_RANGE                                                                                       \
  (TL_TAKES (FROM) | TL_TAKES (TO) | TL_TAKES (REGION) | TL_TAKES (FRAME) | TL_TAKES (PHASE)                 \
   | TL_TAKES (DURING))

typedef enum
{
  TL_OPTION_IS_TEXT,
  TL_OPTION_IS_SWITCH,
  TL_OPTION_IS_NUMBER,
  TL_OPTION_IS_SIZE,
  TL_OPTION_IS_DURATION,
  TL_OPTION_IS_PERCENT,
  TL_OPTION_IS_TIME,
  TL_OPTION_IS_ADDRESSES,
} TlOptionType;

typedef struct
{
  const char *name;
  const char *argument; /* NULL for a switch */
  const char *help;
  TlOptionType type;
} TlOptionSpec;

typedef struct
{
  enum
  {
    TL_TIME_FROM_ORIGIN,
    TL_TIME_AT_END,
    TL_TIME_AT_MARK
  } anchor;
  gint64 offset; /* from the origin */
  char *mark;    /* a pattern */
  guint32 nth;   /* which of the marks that match, from 1 */
} TlTimeRef;

typedef struct
{
  char *text; /* the value itself, or for the other types how the user spelled it; never NULL */
  TlTimeRef time;
  union
  {
    guint64 number; /* also a size */
    gint64 duration;
    double percent;
    struct
    {
      guint64 first;
      guint64 end;
    } addresses;
  };
} TlOptionValue;

void tl_option_value_clear (TlOptionValue *self);

extern const TlOptionSpec tl_option_specs[TL_N_OPTIONS];

typedef struct
{
  TlRange range;                /* narrowed further by the options */
  GArray *threads;              /* of guint32, and likewise; NULL for all. It is shared, and never changes */
  TlSnapshot *base;             /* for the views of a comparison, or NULL */
  GArray *values[TL_N_OPTIONS]; /* of TlOptionValue, or NULL. Each is shared, and never changes */
} TlQuery;

TlQuery *tl_query_new (void);
TlQuery *tl_query_copy (const TlQuery *self);
/* What a comparison asks of its base: --base-from and --base-to replace every other choice of range. */
TlQuery *tl_query_copy_for_base (const TlQuery *self);
void tl_query_free (TlQuery *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (TlQuery, tl_query_free)

void tl_query_add_value (TlQuery *self, TlOption option, const TlOptionValue *value);

/* These two are for an option that is text or a switch. Setting replaces all values, and NULL unsets any
 * option. */
void tl_query_add (TlQuery *self, TlOption option, const char *text);
void tl_query_set (TlQuery *self, TlOption option, const char *text);

/* Gives @self the values that @other has for @option. Returns whether that changed anything. */
gboolean tl_query_copy_option (TlQuery *self, const TlQuery *other, TlOption option);

static inline guint
tl_query_count (const TlQuery *self, TlOption option)
{
  return self->values[option] != NULL ? self->values[option]->len : 0;
}

static inline gboolean
tl_query_has (const TlQuery *self, TlOption option)
{
  return self->values[option] != NULL;
}

static inline const TlOptionValue *
tl_query_get_nth (const TlQuery *self, TlOption option, guint index)
{
  g_assert (index < tl_query_count (self, option));
  return &g_array_index (self->values[option], TlOptionValue, index);
}

/* The last value given, or NULL. */
static inline const TlOptionValue *
tl_query_get_value (const TlQuery *self, TlOption option)
{
  return tl_query_has (self, option) ? tl_query_get_nth (self, option, tl_query_count (self, option) - 1)
                                     : NULL;
}

/* Its text, or NULL. */
static inline const char *
tl_query_get (const TlQuery *self, TlOption option)
{
  return tl_query_has (self, option) ? tl_query_get_value (self, option)->text : NULL;
}

static inline gboolean
tl_query_takes_all_threads (const TlQuery *self)
{
  return self->threads == NULL && self->values[TL_OPTION_THREAD] == NULL;
}

/* A number too large for the result counts as the largest. */
guint32 tl_query_get_number (const TlQuery *self, TlOption option, guint32 fallback);

/* Finds @text, a value of @option, in @choices. For NULL, @choice is 0. */
gboolean tl_option_choose (TlOption option, const char *text, const char *const *choices, guint *choice,
                           GError **error);
/* Finds the last value in @choices. Without one, @choice is 0. */
gboolean tl_query_get_choice (const TlQuery *self, TlOption option, const char *const *choices, guint *choice,
                              GError **error);
