#include "readers/posix/tl-descriptors.h"

#include <glib/gi18n.h>

static const TlAnomaly many_descriptors = {
  "too-many-descriptors", TL_SEVERITY_DAMAGE,
  N_ ("Processes inherit more than 4096 descriptors, so the offsets and paths of the others are unknown")
};

void
tl_file_system_init (TlFileSystem *self, TlTrace *trace, char *(*unescape) (TlCursor target))
{
  *self = (TlFileSystem){ trace, unescape, .files = TL_VECTOR_INIT (TlKnownFile) };
}

void
tl_file_system_clear (TlFileSystem *self)
{
  tl_vector_clear (&self->files);
  tl_id_map_clear (&self->files_by_path);
  tl_arena_clear (&self->arena);
}

static gboolean
is_special (const char *path)
{
  return g_str_has_prefix (path, "/proc/") || g_str_has_prefix (path, "/sys/")
         || (g_str_has_prefix (path, "/dev/") && !g_str_has_prefix (path, "/dev/shm/"));
}

TlKnownFile *
tl_file_system_get_file (TlFileSystem *self, const char *path)
{
  gboolean is_new = FALSE;
  TlKnownFile *file =
      path != NULL ? tl_vector_find_or_add (&self->files, &self->files_by_path, (guintptr) path, &is_new)
                   : NULL;

  if (is_new)
    *file = (TlKnownFile){ path, tl_trace_add_text (self->trace, path), TL_NO_OFFSET, is_special (path) };
  return file;
}

static void
keep_target (TlFileSystem *self, TlOpening *opening, TlCursor target)
{
  opening->target =
      tl_cursor (tl_arena_copy (&self->arena, target.at, tl_cursor_left (&target)), tl_cursor_left (&target));
  opening->n_renames = self->n_renames;
  self->has_targets |= tl_cursor_more (&target);
}

TlOpening *
tl_file_system_open (TlFileSystem *self, const char *path, TlCursor target)
{
  TlOpening *opening = tl_arena_new (&self->arena, TlOpening, 1);

  *opening =
      (TlOpening){ tl_file_system_get_file (self, path), .offset = TL_NO_OFFSET, .first_op = TL_NO_ROW };
  keep_target (self, opening, target);
  return opening;
}

const char *
tl_file_system_read_target (TlFileSystem *self, TlCursor target)
{
  g_autofree char *path = self->unescape != NULL
                              ? self->unescape (target)
                              : g_strndup ((const char *) target.at, tl_cursor_left (&target));

  return path[0] == '/' && !g_str_has_prefix (path, "/memfd:") ? tl_trace_intern (self->trace, path) : NULL;
}

TlFileContext
tl_file_context_copy (const TlFileContext *other, TlFileSystem *system)
{
  TlFileContext self = { tl_descriptor_table_copy (other != NULL ? other->descriptors : NULL),
                         tl_arena_new (&system->arena, const char *, 1) };

  *self.folder = other != NULL ? *other->folder : NULL;
  if (other != NULL && tl_descriptor_table_count (other->descriptors) > TL_MAX_INHERITED)
    tl_trace_report (system->trace, &many_descriptors);
  return self;
}

void
tl_file_context_assign (const TlFileContext *self, gint64 descriptor, TlOpening *opening,
                        gboolean closes_on_exec)
{
  tl_descriptor_table_set (self->descriptors, descriptor, (TlDescriptorSlot){ opening, closes_on_exec });
}

static gboolean
has_target (const TlOpening *opening, TlCursor target)
{
  return tl_cursor_left (&target) == tl_cursor_left (&opening->target)
         && memcmp (target.at, opening->target.at, tl_cursor_left (&target)) == 0;
}

/* A target outranks what was followed, since a recording may leave calls out. */
TlOpening *
tl_file_context_look_up (const TlFileContext *self, TlFileSystem *system, const TlDescriptor *descriptor)
{
  TlOpening *opening =
      descriptor->number >= 0 ? tl_descriptor_table_get (self->descriptors, descriptor->number) : NULL;
  const char *path;

  if (descriptor->number < 0 || !tl_cursor_more (&descriptor->target)
      || (opening != NULL && has_target (opening, descriptor->target)))
    return opening;

  path = tl_file_system_read_target (system, descriptor->target);
  if (opening != NULL && opening->file != NULL && path != NULL
      && (!tl_cursor_more (&opening->target) || opening->n_renames != system->n_renames))
    {
      opening->file = tl_file_system_get_file (system, path);
      keep_target (system, opening, descriptor->target);
    }
  else
    tl_file_context_assign (self, descriptor->number,
                            opening = tl_file_system_open (system, path, descriptor->target), FALSE);
  return opening;
}

static const char *
find_folder (const TlFileContext *self, TlFileSystem *system, const TlDescriptor *folder)
{
  const TlOpening *opening;

  if (folder->number == TL_WORKING_FOLDER && tl_cursor_more (&folder->target))
    *self->folder = tl_file_system_read_target (system, folder->target);
  if (folder->number < 0)
    return *self->folder;
  opening = tl_file_context_look_up (self, system, folder);
  return opening != NULL && opening->file != NULL ? opening->file->path : NULL;
}

const char *
tl_file_context_resolve (const TlFileContext *self, TlFileSystem *system, const TlDescriptor *folder,
                         const char *path)
{
  const char *base = find_folder (self, system, folder);
  g_autofree char *joined = path[0] == '/' || base == NULL
                                ? NULL
                                : g_strconcat (base, strcmp (base, "/") != 0 ? "/" : "", path, NULL);

  path = joined != NULL ? joined : path;
  if (path[0] == '/'
      && (strstr (path, "/.") != NULL || strstr (path, "//") != NULL || g_str_has_suffix (path, "/")))
    return tl_trace_take_text (system->trace, g_canonicalize_filename (path, NULL));
  while (g_str_has_prefix (path, "./") && path[2] != '\0')
    path += strlen ("./");
  return tl_trace_intern (system->trace, path);
}
