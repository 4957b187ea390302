/* The views that the user has left, for going back and forward. */

#pragma once

#include "model/tl-time.h"

G_BEGIN_DECLS

typedef struct
{
  TlRange view;
  int scroll;
} TlViewpoint;

/* All zeros is an empty one. */
typedef struct
{
  GQueue back;
  GQueue forward;
  gint64 last_glide;
} TlHistory;

void tl_history_clear (TlHistory *self);

/* Notes that the view leaves @from. Glides, such as the steps of a drag, count as one until they pause. */
void tl_history_leave (TlHistory *self, TlViewpoint from, gboolean is_glide);

/* Exchanges @current for the one before or after it, if there is one. */
gboolean tl_history_go (TlHistory *self, gboolean forward, TlViewpoint *current);

G_END_DECLS
