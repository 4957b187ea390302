/* Walks a copy of a stack, by rules that the caller looks up. */

#pragma once

#include "symbols/tl-unwind-rule.h"

G_BEGIN_DECLS

typedef enum
{
  TL_WALK_WAITS,
  TL_WALK_IS_CUT,
  TL_WALK_IS_WHOLE
} TlWalkOutcome;

typedef struct
{
  /* Takes the next frame, innermost first, and sets its rule, or NULL to end the walk. FALSE makes it wait.
   */
  gboolean (*enter_frame) (gpointer user_data, guint64 pc, gboolean is_return, const TlUnwindRule **rule);
  gboolean (*is_code) (gpointer user_data, guint64 address);
} TlWalkGuide;

/* It enters at most TL_MAX_FRAMES frames. */
TlWalkOutcome tl_stack_walk (const TlStackCopy *copy, const TlWalkGuide *guide, gpointer user_data);

G_END_DECLS
