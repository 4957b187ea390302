#include "ui/state/tl-user-marks.h"

struct _TlUserMarks
{
  GObject parent_instance;

  GArray *list;
};

G_DEFINE_FINAL_TYPE (TlUserMarks, tl_user_marks, G_TYPE_OBJECT)

static guint changed_signal, edited_signal;

/* Returns the mark of @span or NULL. Either way, @position is where it belongs. */
static TlUserMark *
find (TlUserMarks *self, TlRange span, guint *position)
{
  for (*position = 0; *position < self->list->len; (*position)++)
    {
      TlUserMark *mark = &g_array_index (self->list, TlUserMark, *position);

      if (mark->span.from > span.from || (mark->span.from == span.from && mark->span.to <= span.to))
        return mark->span.from == span.from && mark->span.to == span.to ? mark : NULL;
    }

  return NULL;
}

const GArray *
tl_user_marks_get_list (TlUserMarks *self)
{
  return self->list;
}

const char *
tl_user_marks_add (TlUserMarks *self, TlRange span, const char *note)
{
  guint position;

  g_assert (span.from <= span.to);
  if (find (self, span, &position) == NULL)
    {
      g_array_insert_vals (self->list, position, &(TlUserMark){ span, g_strdup (note) }, 1);
      g_signal_emit (self, changed_signal, 0);
    }

  return g_array_index (self->list, TlUserMark, position).note;
}

void
tl_user_marks_set_note (TlUserMarks *self, TlRange span, const char *note)
{
  TlUserMark *mark = find (self, span, &(guint){ 0 });

  if (mark == NULL || g_str_equal (mark->note, note))
    return;

  g_free (mark->note);
  mark->note = g_strdup (note);
  g_signal_emit (self, edited_signal, 0);
}

void
tl_user_marks_remove (TlUserMarks *self, TlRange span)
{
  guint position;

  if (find (self, span, &position) == NULL)
    return;

  g_array_remove_index (self->list, position);
  g_signal_emit (self, changed_signal, 0);
}

static void
clear_mark (gpointer mark)
{
  g_free (((TlUserMark *) mark)->note);
}

static void
tl_user_marks_finalize (GObject *object)
{
  g_array_unref (TL_USER_MARKS (object)->list);

  G_OBJECT_CLASS (tl_user_marks_parent_class)->finalize (object);
}

static void
tl_user_marks_class_init (TlUserMarksClass *class)
{
  G_OBJECT_CLASS (class)->finalize = tl_user_marks_finalize;
  changed_signal =
      g_signal_new ("changed", TL_TYPE_USER_MARKS, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  edited_signal =
      g_signal_new ("edited", TL_TYPE_USER_MARKS, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void
tl_user_marks_init (TlUserMarks *self)
{
  self->list = g_array_new (FALSE, FALSE, sizeof (TlUserMark));
  g_array_set_clear_func (self->list, clear_mark);
}

TlUserMarks *
tl_user_marks_new (void)
{
  return g_object_new (TL_TYPE_USER_MARKS, NULL);
}
