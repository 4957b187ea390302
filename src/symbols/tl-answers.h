/* A batch of addresses, and the frames found for each. Sources fill one in, and it crosses from the worker
 * process as three flat arrays. */

#pragma once

#include "base/containers/tl-pool.h"

G_BEGIN_DECLS

#define TL_ANSWERS_TYPE "(a(uuuu)a(uuuuuu)ay)"
#define TL_ANSWERS_FORMAT "(@a(uuuu)@a(uuuuuu)@ay)"

typedef struct
{
  guint32 first;
  guint32 n_frames;
  guint32 function_offset; /* these two are as in TlSymbol */
  guint32 binary;
} TlAnswer;

/* Strings are numbered from 1, and 0 is unknown. */
typedef struct
{
  guint32 function;
  guint32 file;
  guint32 line;
  guint32 declaration_line; /* these three are as in TlSourceFrame */
  guint32 declaration_file;
  guint32 checksum;
} TlAnswerFrame;

typedef struct
{
  const guint64 *addresses; /* ascending */
  guint n_addresses;
  TlAnswer *answers;
  GArray *frames;
  TlPool strings;
  gboolean keeps_linker_names; /* so names are neither demangled nor qualified */
} TlAnswers;

void tl_answers_init (TlAnswers *self, const guint64 *addresses, guint n_addresses);
void tl_answers_clear (TlAnswers *self);

/* NULL and "" are 0. */
guint32 tl_answers_intern (TlAnswers *self, const char *text);
guint32 tl_answers_intern_span (TlAnswers *self, const guint8 *text, gsize length);

/* The frames of one address are added together, innermost first. */
void tl_answers_add (TlAnswers *self, guint index, TlAnswerFrame frame);

/* Gives the outermost frame a linker symbol's name, if it has no better one. */
void tl_answers_offer_symbol (TlAnswers *self, guint index, const char *symbol, guint64 start);

static inline gboolean
tl_answers_has (const TlAnswers *self, guint index)
{
  return self->answers[index].n_frames > 0;
}

static inline gboolean
tl_answers_has_name (const TlAnswers *self, guint index)
{
  const TlAnswer *answer = &self->answers[index];

  return answer->n_frames > 0
         && g_array_index (self->frames, TlAnswerFrame, answer->first + answer->n_frames - 1).function != 0;
}

GVariant *tl_answers_serialize (const TlAnswers *self);

/* How many of the ascending @addresses are below @limit. */
static inline guint
tl_count_addresses_below (const guint64 *addresses, guint n_addresses, guint64 limit)
{
  guint low = 0;

  for (guint high = n_addresses; low < high;)
    {
      guint middle = low + (high - low) / 2;

      if (addresses[middle] < limit)
        low = middle + 1;
      else
        high = middle;
    }
  return low;
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (TlAnswers, tl_answers_clear)

G_END_DECLS
