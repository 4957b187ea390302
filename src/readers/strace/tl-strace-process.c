#include "readers/strace/tl-strace-process.h"

#include <glib/gi18n.h>

#include "base/text/tl-text.h"
#include "readers/strace/tl-strace-line.h"

/* From the kernel's ABI. */
enum
{
  SHARES_FOLDER = 0x200,
  SHARES_DESCRIPTORS = 0x400,
  SHARES_PROCESS = 0x10000
};

/* Forks copy the table, so its size is bounded to keep a log from taking quadratic time. */
#define MAX_INHERITED 4096

static const TlAnomaly many_descriptors = {
  "too-many-descriptors", TL_SEVERITY_DAMAGE,
  N_ ("Processes inherit more than 4096 descriptors, so the offsets and paths of the others are unknown")
};

void
tl_strace_system_init (TlStraceSystem *self, TlTrace *trace)
{
  *self = (TlStraceSystem){ trace, .files = g_hash_table_new (NULL, NULL) };
}

void
tl_strace_system_clear (TlStraceSystem *self)
{
  tl_id_map_clear (&self->threads);
  g_hash_table_unref (self->files);
  tl_arena_clear (&self->arena);
}

static gboolean
is_special (const char *path)
{
  return g_str_has_prefix (path, "/proc/") || g_str_has_prefix (path, "/sys/")
         || (g_str_has_prefix (path, "/dev/") && !g_str_has_prefix (path, "/dev/shm/"));
}

TlThread *
tl_strace_system_find_thread (TlStraceSystem *self, guint64 id)
{
  guint32 number;

  for (; self->n_mapped_threads < self->trace->threads.len; self->n_mapped_threads++)
    tl_id_map_insert (&self->threads, tl_trace_edit_thread (self->trace, self->n_mapped_threads)->id,
                      self->n_mapped_threads + 1);
  number = tl_id_map_lookup (&self->threads, id);
  return number != 0 ? tl_trace_edit_thread (self->trace, number - 1) : NULL;
}

TlStraceFile *
tl_strace_system_get_file (TlStraceSystem *self, const char *path)
{
  TlStraceFile *file = g_hash_table_lookup (self->files, path);

  if (file == NULL && path != NULL)
    {
      file = tl_arena_copy (
          &self->arena,
          &(TlStraceFile){ path, tl_trace_add_text (self->trace, path), TL_NO_OFFSET, is_special (path) },
          sizeof *file);
      g_hash_table_insert (self->files, (gpointer) path, file);
    }
  return file;
}

static void
keep_target (TlStraceSystem *self, TlStraceOpening *opening, TlCursor target)
{
  opening->target =
      tl_cursor (tl_arena_copy (&self->arena, target.at, tl_cursor_left (&target)), tl_cursor_left (&target));
  opening->n_renames = self->n_renames;
  self->has_targets |= tl_cursor_more (&target);
}

TlStraceOpening *
tl_strace_system_open (TlStraceSystem *self, const char *path, TlCursor target)
{
  TlStraceOpening *opening = tl_arena_new (&self->arena, TlStraceOpening, 1);

  *opening = (TlStraceOpening){ tl_strace_system_get_file (self, path), .offset = TL_NO_OFFSET,
                                .first_op = TL_NO_ROW };
  keep_target (self, opening, target);
  return opening;
}

const char *
tl_strace_system_read_target (TlStraceSystem *self, TlCursor target)
{
  g_autofree char *path = tl_strace_unescape (target);

  return path[0] == '/' && !g_str_has_prefix (path, "/memfd:") ? tl_trace_intern (self->trace, path) : NULL;
}

void
tl_strace_thread_adopt (TlStraceThread *self, TlStraceThread *child, TlCursor arguments)
{
  TlCursor flags = arguments;
  gint64 raw = 0;

  if (tl_cursor_skip_through (&flags, "flags="))
    tl_strace_parse_number (flags, &raw);
  child->parent = self;
  child->clone_flags = (guint) raw | (tl_cursor_contains (arguments, "CLONE_FS") ? SHARES_FOLDER : 0)
                       | (tl_cursor_contains (arguments, "CLONE_FILES") ? SHARES_DESCRIPTORS : 0)
                       | (tl_cursor_contains (arguments, "CLONE_THREAD") ? SHARES_PROCESS : 0);
}

static GHashTable *
copy_descriptors (TlStraceSystem *system, GHashTable *others)
{
  GHashTable *descriptors = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  GHashTableIter iter;
  gpointer number, slot;

  if (others == NULL)
    return descriptors;
  if (g_hash_table_size (others) > MAX_INHERITED)
    tl_trace_report (system->trace, &many_descriptors);
  g_hash_table_iter_init (&iter, others);
  while (g_hash_table_iter_next (&iter, &number, &slot) && g_hash_table_size (descriptors) < MAX_INHERITED)
    g_hash_table_insert (descriptors, number, g_memdup2 (slot, sizeof (TlStraceSlot)));
  return descriptors;
}

/* A process goes by the name of its leader. */
static void
set_name (TlStraceThread *self, TlTrace *trace, const char *name)
{
  TlThread *thread = tl_trace_edit_thread (trace, self->index);

  thread->name = name != NULL ? name : thread->name;
  thread->system_id = self->pid;
  if (self->leader == self)
    tl_trace_name_process (trace, self->process, self->pid != 0 ? self->pid : TL_UNKNOWN_ID,
                           self->is_named ? thread->name : NULL);
}

/* A new process runs its parent's command until it calls execve(). */
static void
join_process (TlStraceThread *self, TlTrace *trace, const TlStraceThread *parent)
{
  TlProcess *process;

  self->process = self->leader != self ? self->leader->process : tl_trace_add_process (trace, TL_UNKNOWN_ID);
  tl_trace_edit_thread (trace, self->index)->process = self->process;
  process = tl_trace_edit_process (trace, self->process);
  process->is_group = self->leader != self;
  if (self->leader != self)
    return;

  process->start = self->first_seen;
  if (parent != NULL)
    {
      process->parent_id = tl_trace_edit_process (trace, parent->process)->id;
      process->command = tl_trace_edit_process (trace, parent->process)->command;
    }
}

void
tl_strace_thread_start (TlStraceThread *self, TlStraceSystem *system)
{
  const TlStraceThread *parent =
      self->parent != NULL && self->parent->descriptors != NULL ? self->parent : NULL;
  guint flags = parent != NULL ? self->clone_flags : 0;

  if (self->leader != NULL)
    {
      /* A damaged log may go on after a thread's end. */
      if (self->descriptors == NULL)
        self->descriptors = copy_descriptors (system, NULL);
      return;
    }
  self->leader = flags & SHARES_PROCESS ? parent->leader : self;
  self->descriptors = flags & SHARES_DESCRIPTORS
                          ? g_hash_table_ref (parent->descriptors)
                          : copy_descriptors (system, parent != NULL ? parent->descriptors : NULL);
  self->folder = flags & SHARES_FOLDER ? parent->folder : tl_arena_new (&system->arena, const char *, 1);
  *self->folder = parent != NULL ? *parent->folder : NULL;
  self->is_named = parent != NULL && parent->is_named;
  join_process (self, system->trace, parent);
  set_name (self, system->trace,
            self->is_named ? tl_trace_edit_thread (system->trace, parent->index)->name : NULL);
}

void
tl_strace_thread_set_pid (TlStraceThread *self, TlTrace *trace, guint32 pid)
{
  tl_trace_edit_thread (trace, self->index)->id = self->pid = pid;
  if (self->leader != NULL)
    set_name (self, trace, NULL);
}

void
tl_strace_thread_end (TlStraceThread *self)
{
  g_clear_pointer (&self->descriptors, g_hash_table_unref);
}

/* strace cuts each string, and the list, at its -s limit. It marks both cuts with three dots. */
static char *
dup_command (TlCursor list)
{
  GString *command = g_string_new (NULL);

  for (tl_cursor_skip (&list, "["); tl_cursor_peek (list) == '"'; tl_cursor_skip (&list, ", "))
    {
      g_autofree char *argument = tl_strace_unescape (list);

      tl_strace_skip_string (&list);
      tl_command_append_argument (command, argument);
      if (tl_cursor_skip (&list, "..."))
        g_string_append (command, "…");
    }
  if (tl_cursor_skip (&list, "..."))
    g_string_append (command, " …");
  return g_string_free (command, command->len == 0);
}

void
tl_strace_thread_exit (TlStraceThread *self, TlTrace *trace, TlTime time, TlExitKind kind, guint32 code)
{
  TlProcess *process = tl_trace_edit_process (trace, self->process);

  process->end = MAX (time, process->start);
  process->exit_kind = kind;
  process->exit_code = code;
}

void
tl_strace_thread_become (TlStraceThread *self, TlStraceSystem *system, const char *program,
                         TlCursor arguments)
{
  g_autoptr (GHashTable) shared = self->descriptors;

  self->descriptors = copy_descriptors (system, shared);
  tl_trace_edit_process (system->trace, self->process)->command =
      tl_trace_take_text (system->trace, dup_command (arguments));
  tl_strace_thread_rename (self, system, tl_text_get_basename (program));
  if (self->leader != self)
    tl_strace_thread_rename (self->leader, system, tl_text_get_basename (program));
}

void
tl_strace_thread_rename (TlStraceThread *self, TlStraceSystem *system, const char *name)
{
  self->is_named = TRUE;
  set_name (self, system->trace, tl_trace_intern (system->trace, name));
}

void
tl_strace_thread_assign (TlStraceThread *self, gint64 descriptor, TlStraceOpening *opening,
                         gboolean closes_on_exec)
{
  if (opening != NULL)
    g_hash_table_insert (self->descriptors, GINT_TO_POINTER (descriptor),
                         g_memdup2 (&(TlStraceSlot){ opening, closes_on_exec }, sizeof (TlStraceSlot)));
  else
    g_hash_table_remove (self->descriptors, GINT_TO_POINTER (descriptor));
}

static gboolean
has_target (const TlStraceOpening *opening, TlCursor target)
{
  return tl_cursor_left (&target) == tl_cursor_left (&opening->target)
         && memcmp (target.at, opening->target.at, tl_cursor_left (&target)) == 0;
}

/* What -y says outranks what was followed, since the log may leave calls out. */
TlStraceOpening *
tl_strace_thread_look_up (TlStraceThread *self, TlStraceSystem *system, TlCursor descriptor)
{
  TlCursor target = tl_strace_get_target (descriptor);
  const TlStraceSlot *slot;
  TlStraceOpening *opening;
  const char *path;
  gint64 number;

  if (!tl_strace_parse_number (descriptor, &number))
    return NULL;
  slot = g_hash_table_lookup (self->descriptors, GINT_TO_POINTER (number));
  opening = slot != NULL ? slot->opening : NULL;
  if (!tl_cursor_more (&target) || (opening != NULL && has_target (opening, target)))
    return opening;

  path = tl_strace_system_read_target (system, target);
  if (opening != NULL && opening->file != NULL && path != NULL
      && (!tl_cursor_more (&opening->target) || opening->n_renames != system->n_renames))
    {
      opening->file = tl_strace_system_get_file (system, path);
      keep_target (system, opening, target);
    }
  else
    tl_strace_thread_assign (self, number, opening = tl_strace_system_open (system, path, target), FALSE);
  return opening;
}

static const char *
find_folder (TlStraceThread *self, TlStraceSystem *system, const TlCursor *folder)
{
  const TlStraceOpening *opening;

  if (folder != NULL
      && (tl_cursor_starts_with (*folder, "AT_FDCWD<") || tl_cursor_starts_with (*folder, "-100<")))
    *self->folder = tl_strace_system_read_target (system, tl_strace_get_target (*folder));
  if (folder == NULL || !g_ascii_isdigit (tl_cursor_peek (*folder)))
    return *self->folder;
  opening = tl_strace_thread_look_up (self, system, *folder);
  return opening != NULL && opening->file != NULL ? opening->file->path : NULL;
}

const char *
tl_strace_thread_resolve (TlStraceThread *self, TlStraceSystem *system, const TlCursor *folder, TlCursor path)
{
  const char *base = find_folder (self, system, folder);
  g_autofree char *given = tl_strace_unescape (path);
  g_autofree char *joined =
      given[0] == '/' || base == NULL ? g_steal_pointer (&given) : g_build_filename (base, given, NULL);
  const char *relative = joined;

  if (joined[0] == '/')
    return tl_trace_take_text (system->trace, g_canonicalize_filename (joined, NULL));
  while (g_str_has_prefix (relative, "./") && relative[2] != '\0')
    relative += strlen ("./");
  return tl_trace_intern (system->trace, relative);
}
