/* A report's options, as the user gave them. They are text, because a mark or a frame number means a
 * different time in each trace. */

#pragma once

#include "model/tl-snapshot.h"

typedef enum
{
  TL_OPTION_FROM,
  TL_OPTION_TO,
  TL_OPTION_REGION,
  TL_OPTION_FRAME,
  TL_OPTION_PHASE,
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
  TL_N_OPTIONS,
} TlOption;

#define TL_OPTION_BIT(option) ((guint64) 1 << (option))
#define TL_TAKES(option) TL_OPTION_BIT (TL_OPTION_##option)
#define TL_TAKES_RANGE                                                                                       \
  (TL_TAKES (FROM) | TL_TAKES (TO) | TL_TAKES (REGION) | TL_TAKES (FRAME) | TL_TAKES (PHASE))

typedef struct
{
  const char *name;
  const char *argument; /* NULL for a switch */
  const char *help;
} TlOptionSpec;

extern const TlOptionSpec tl_option_specs[TL_N_OPTIONS];

typedef struct
{
  TlRange range;    /* narrowed further by the options */
  GArray *threads;  /* of guint32, and likewise; NULL for all. It is shared, and never changes */
  TlSnapshot *base; /* for the views of a comparison, or NULL */
  GStrv values[TL_N_OPTIONS];
} TlQuery;

TlQuery *tl_query_new (void);
TlQuery *tl_query_copy (const TlQuery *self);
void tl_query_free (TlQuery *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (TlQuery, tl_query_free)

void tl_query_add (TlQuery *self, TlOption option, const char *value);

/* Replaces all values. @value may be NULL. */
void tl_query_set (TlQuery *self, TlOption option, const char *value);

/* The last value given, or NULL. */
const char *tl_query_get (const TlQuery *self, TlOption option);

static inline gboolean
tl_query_takes_all_threads (const TlQuery *self)
{
  return self->threads == NULL && self->values[TL_OPTION_THREAD] == NULL;
}

/* Leaves @number alone when the option is not given. */
gboolean tl_query_get_number (const TlQuery *self, TlOption option, guint32 *number, GError **error);

/* Finds @text, a value of @option, in @choices. For NULL, @choice is 0. */
gboolean tl_option_choose (TlOption option, const char *text, const char *const *choices, guint *choice,
                           GError **error);
/* Finds the last value in @choices. Without one, @choice is 0. */
gboolean tl_query_get_choice (const TlQuery *self, TlOption option, const char *const *choices, guint *choice,
                              GError **error);
