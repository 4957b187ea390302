/* Links to the things that a trace names, and their context menus. They activate the window's actions with
 * the prefix "reference". */

#pragma once

#include "inspect/tl-details.h"

#include <gtk/gtk.h>

/* A flat button around @child. A click goes to the thing, and the context menu offers the other ways. */
GtkWidget *tl_link_new (GtkWidget *child, const char *name, const TlReference *reference,
                        TlSnapshot *snapshot);

typedef enum
{
  TL_MENU_ELSEWHERE,
  TL_MENU_ON_TIMELINE
} TlMenuPlace;

/* Adds a section with all that can be done with @reference, if there is one. */
void tl_menu_add_reference (GMenu *menu, const TlReference *reference, const TlSnapshot *snapshot,
                            TlMenuPlace place);

/* Adds a submenu for the first thing of each kind that the subject's details mention, but for @skipped. */
void tl_menu_add_mentions (GMenu *menu, TlSubject subject, const TlSnapshot *snapshot,
                           TlReferenceKind skipped);

/* What a kind of thing is called, such as "Thread". */
const char *tl_reference_kind_get_title (TlReferenceKind kind);
