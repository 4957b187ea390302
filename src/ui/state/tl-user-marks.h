/* The moments and ranges that the user has marked, with their notes. It emits "changed" when the list does,
 * and "edited" when a note does. */

#pragma once

#include <glib-object.h>

#include "model/tl-time.h"

G_BEGIN_DECLS

typedef struct
{
  TlRange span; /* empty for a moment */
  char *note;
} TlUserMark;

#define TL_TYPE_USER_MARKS (tl_user_marks_get_type ())
G_DECLARE_FINAL_TYPE (TlUserMarks, tl_user_marks, TL, USER_MARKS, GObject)

TlUserMarks *tl_user_marks_new (void);

/* TlUserMark, by their starts. The array lives as long as @self. */
const GArray *tl_user_marks_get_list (TlUserMarks *self);

/* A span has at most one mark, so it also names the mark. Adding it again keeps its note, which is returned.
 */
const char *tl_user_marks_add (TlUserMarks *self, TlRange span, const char *note);
void tl_user_marks_set_note (TlUserMarks *self, TlRange span, const char *note);
void tl_user_marks_remove (TlUserMarks *self, TlRange span);

G_END_DECLS
