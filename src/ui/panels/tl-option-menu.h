/* Drop-downs whose choices are values of a report's option. */

#pragma once

#include "ui/state/tl-live-report.h"

G_BEGIN_DECLS

typedef struct
{
  const char *title; /* marked with N_() */
  const char *value; /* or NULL, to leave the option out */
} TlOptionChoice;

/* @choices ends with an empty one, and may be NULL. The first is the default. */
GtkWidget *tl_choice_menu_new (const char *name, const TlOptionChoice *choices);
/* Does nothing if it has that value already. @title is not translated. */
void tl_choice_menu_add (GtkWidget *menu, const char *title, const char *value);
const char *tl_choice_menu_get_value (GtkWidget *menu);

/* Calls @list now and for each later snapshot, to add the choices that a trace brings. */
void tl_choice_menu_follow (GtkWidget *menu, TlSelection *selection,
                            void (*list) (GtkWidget *menu, const TlSnapshot *snapshot));

/* One that sets an option of @answer. */
GtkWidget *tl_option_menu_new (TlLiveReport *live, TlOption option, const char *name,
                               const TlOptionChoice *choices);
/* A GPU works while the CPU does, so their times must not be ranked together. In a trace with GPU operations,
 * this keeps @live to the CPU, and puts a menu in @controls that chooses between the two. */
void tl_controls_add_processor_menu (GtkBox *controls, TlLiveReport *live);

/* The one for --by-thread. */
GtkWidget *tl_by_thread_menu_new (TlLiveReport *live);

/* One that sets an option for the whole window. */
GtkWidget *tl_shared_option_menu_new (TlSelection *selection, TlOption option, const char *name,
                                      const TlOptionChoice *choices);

G_END_DECLS
