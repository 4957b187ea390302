#include "readers/utrace/analyze/tl-utrace-tags.h"

#define UNTAGGED 0
#define NO_TAG (-1)

/* Also ends a cycle of parents. */
#define MAX_ANCESTORS 32

typedef struct
{
  TlName name;
  gint32 parent;
  const char *display;
} Tag;

struct _TlUtraceTags
{
  TlTrace *trace;
  GHashTable *by_id;
  gboolean changed;
};

TlUtraceTags *
tl_utrace_tags_new (TlTrace *trace)
{
  TlUtraceTags *self = g_new (TlUtraceTags, 1);

  *self = (TlUtraceTags){ trace, g_hash_table_new_full (NULL, NULL, NULL, g_free), FALSE };
  return self;
}

void
tl_utrace_tags_free (TlUtraceTags *self)
{
  g_hash_table_unref (self->by_id);
  g_free (self);
}

static Tag *
get_tag (TlUtraceTags *self, gint32 id)
{
  Tag *tag = g_hash_table_lookup (self->by_id, GINT_TO_POINTER (id));

  if (tag == NULL)
    {
      tag = g_new0 (Tag, 1);
      tag->name = tl_trace_add_name (self->trace, id != UNTAGGED ? "Unknown" : NULL);
      g_hash_table_insert (self->by_id, GINT_TO_POINTER (id), tag);
    }

  return tag;
}

TlName
tl_utrace_tags_get_name (TlUtraceTags *self, gint32 id)
{
  return get_tag (self, id)->name;
}

void
tl_utrace_tags_declare (TlUtraceTags *self, gint32 id, gint32 parent, const char *display)
{
  Tag *tag = get_tag (self, id);

  if (id == NO_TAG || tag->display != NULL)
    return;

  tag->parent = parent;
  tag->display = display;
  self->changed = TRUE;
}

static void
name_tag (gpointer id, gpointer data, gpointer user_data)
{
  TlUtraceTags *self = user_data;
  const Tag *tag = data;
  const Tag *top = tag;
  g_autoptr (GString) path = NULL;

  if (tag->display == NULL)
    return;

  /* A display name with a slash is a whole path already. */
  path = g_string_new (tag->display);
  for (guint i = 0; i < MAX_ANCESTORS && strchr (top->display, '/') == NULL; i++)
    {
      top = g_hash_table_lookup (self->by_id, GINT_TO_POINTER (top->parent));
      if (top == NULL || top == tag || top->display == NULL || g_str_equal (top->display, "CustomName"))
        break;
      g_string_prepend (g_string_prepend_c (path, '/'), top->display);
    }

  tl_trace_set_name (self->trace, tag->name, tl_trace_intern (self->trace, path->str));
}

void
tl_utrace_tags_flush (TlUtraceTags *self)
{
  if (self->changed)
    g_hash_table_foreach (self->by_id, name_tag, self);
  self->changed = FALSE;
}
