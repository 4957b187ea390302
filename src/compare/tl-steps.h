/* Finds where a series of measurements, one for each run, moves to another level. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

typedef struct
{
  guint before, after;   /* the runs on either side */
  gboolean is_confirmed; /* a later run stays at the new level */
} TlStep;

/* Returns each TlStep, in order. A run without a value is NAN, and is passed over. */
GArray *tl_find_steps (const double *values, guint n_values);

G_END_DECLS
