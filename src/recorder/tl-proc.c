#include "recorder/tl-proc.h"

#include <unistd.h>

char *
tl_proc_read (guint32 tid, const char *name, gsize *size)
{
  g_autofree char *path = g_strdup_printf ("/proc/%u/%s", tid, name);
  char *contents;

  return g_file_get_contents (path, &contents, size, NULL) ? contents : NULL;
}

guint32
tl_proc_get_status (guint32 tid, const char *key)
{
  g_autofree char *status = tl_proc_read (tid, "status", NULL);
  g_autofree char *label = g_strdup_printf ("\n%s:", key);
  const char *line = status != NULL ? strstr (status, label) : NULL;

  return line != NULL ? g_ascii_strtoull (line + strlen (label), NULL, 10) : 0;
}

gboolean
tl_proc_is_descendant (guint32 tid)
{
  while ((tid = tl_proc_get_status (tid, "PPid")) != 0)
    if (tid == (guint32) getpid ())
      return TRUE;
  return FALSE;
}

char *
tl_proc_dup_name (guint32 tid)
{
  char *name = tl_proc_read (tid, "comm", NULL);

  return name != NULL ? g_strchomp (name) : NULL;
}

GStrv
tl_proc_dup_arguments (guint32 tid)
{
  g_autoptr (GStrvBuilder) arguments = g_strv_builder_new ();
  gsize size = 0;
  g_autofree char *line = tl_proc_read (tid, "cmdline", &size);

  for (gsize at = 0; line != NULL && at < size; at += strlen (line + at) + 1)
    g_strv_builder_add (arguments, line + at);
  return g_strv_builder_end (arguments);
}

char *
tl_proc_dup_target (guint32 tid, int descriptor)
{
  g_autofree char *link = g_strdup_printf ("/proc/%u/fd/%d", tid, descriptor);
  char *target = g_file_read_link (link, NULL);

  return target != NULL ? target : g_strdup ("");
}
