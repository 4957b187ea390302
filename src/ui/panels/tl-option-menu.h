#pragma once

#include "ui/tl-answer.h"

G_BEGIN_DECLS

typedef struct
{
  const char *title; /* marked with N_() */
  const char *value; /* or NULL, to leave the option out */
} TlOptionChoice;

/* A drop-down that sets an option of @answer. @choices ends with an empty one, and the first is the default.
 */
GtkWidget *tl_option_menu_new (TlAnswer *answer, TlOption option, const char *name,
                               const TlOptionChoice *choices);

G_END_DECLS
