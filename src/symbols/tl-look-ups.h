/* A batch of addresses, and the frames found for each. Sources fill one in, and it crosses from the worker
 * process as three flat arrays. */

#pragma once

#include "base/containers/tl-pool.h"

G_BEGIN_DECLS

#define TL_LOOK_UPS_TYPE "(a(uuuu)a(uuuuuu)ay)"
#define TL_LOOK_UPS_FORMAT "(@a(uuuu)@a(uuuuuu)@ay)"

typedef struct
{
  guint32 first;
  guint32 n_frames;
  guint32 function_offset; /* these two are as in TlSymbol */
  guint32 binary;
} TlLookUp;

/* Strings are numbered from 1, and 0 is unknown. */
typedef struct
{
  guint32 function;
  guint32 file;
  guint32 line;
  guint32 declaration_line; /* these three are as in TlSourceFrame */
  guint32 declaration_file;
  guint32 checksum;
} TlLookUpFrame;

typedef struct
{
  const guint64 *addresses; /* ascending */
  guint n_addresses;
  TlLookUp *look_ups;
  GArray *frames;
  TlPool strings;
  gboolean keeps_linker_names; /* so names are neither demangled nor qualified */
} TlLookUps;

void tl_look_ups_init (TlLookUps *self, const guint64 *addresses, guint n_addresses);
void tl_look_ups_clear (TlLookUps *self);

/* NULL and "" are 0. */
guint32 tl_look_ups_intern (TlLookUps *self, const char *text);
guint32 tl_look_ups_intern_span (TlLookUps *self, const guint8 *text, gsize length);

/* The frames of one address are added together, innermost first. */
void tl_look_ups_add (TlLookUps *self, guint index, TlLookUpFrame frame);

/* Gives the outermost frame a linker symbol's name, if it has no better one. */
void tl_look_ups_offer_symbol (TlLookUps *self, guint index, const char *symbol, guint64 start);

static inline gboolean
tl_look_ups_has (const TlLookUps *self, guint index)
{
  return self->look_ups[index].n_frames > 0;
}

static inline gboolean
tl_look_ups_has_name (const TlLookUps *self, guint index)
{
  const TlLookUp *answer = &self->look_ups[index];

  return answer->n_frames > 0
         && g_array_index (self->frames, TlLookUpFrame, answer->first + answer->n_frames - 1).function != 0;
}

GVariant *tl_look_ups_serialize (const TlLookUps *self);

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

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (TlLookUps, tl_look_ups_clear)

G_END_DECLS
