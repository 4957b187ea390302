#include "readers/strace/tl-strace-process.h"

#include "base/text/tl-text.h"
#include "readers/strace/tl-strace-line.h"

/* From the kernel's ABI. */
enum
{
  SHARES_FOLDER = 0x200,
  SHARES_DESCRIPTORS = 0x400,
  SHARES_PROCESS = 0x10000
};

void
tl_strace_system_init (TlStraceSystem *self, TlTrace *trace)
{
  *self = (TlStraceSystem){ 0 };
  tl_file_system_init (&self->files, trace, tl_strace_unescape);
}

void
tl_strace_system_clear (TlStraceSystem *self)
{
  tl_id_map_clear (&self->threads);
  tl_file_system_clear (&self->files);
}

TlThread *
tl_strace_system_find_thread (TlStraceSystem *self, guint64 id)
{
  guint32 number;

  for (; self->n_mapped_threads < self->files.trace->threads.len; self->n_mapped_threads++)
    tl_id_map_insert (&self->threads, tl_trace_edit_thread (self->files.trace, self->n_mapped_threads)->id,
                      self->n_mapped_threads + 1);
  number = tl_id_map_lookup (&self->threads, id);
  return number != 0 ? tl_trace_edit_thread (self->files.trace, number - 1) : NULL;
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

/* A process goes by the name of its leader. */
static void
set_name (TlStraceThread *self, TlTrace *trace, const char *name)
{
  TlThread *thread = tl_trace_edit_thread (trace, self->user.thread);

  thread->name = name != NULL ? name : thread->name;
  thread->system_id = self->pid;
  if (self->leader == self)
    tl_trace_name_process (trace, self->user.process, self->pid != 0 ? self->pid : TL_UNKNOWN_ID,
                           self->is_named ? thread->name : NULL);
}

/* A new process runs its parent's command until it calls execve(). */
static void
join_process (TlStraceThread *self, TlTrace *trace, const TlStraceThread *parent)
{
  TlProcess *process;

  self->user.process =
      self->leader != self ? self->leader->user.process : tl_trace_add_process (trace, TL_UNKNOWN_ID);
  tl_trace_edit_thread (trace, self->user.thread)->process = self->user.process;
  process = tl_trace_edit_process (trace, self->user.process);
  process->is_group = self->leader != self;
  if (self->leader != self)
    return;

  process->start = self->first_seen;
  if (parent != NULL)
    {
      process->parent_id = tl_trace_edit_process (trace, parent->user.process)->id;
      process->command = tl_trace_edit_process (trace, parent->user.process)->command;
    }
}

void
tl_strace_thread_start (TlStraceThread *self, TlStraceSystem *system)
{
  const TlStraceThread *parent =
      self->parent != NULL && self->parent->user.context.descriptors != NULL ? self->parent : NULL;
  guint flags = parent != NULL ? self->clone_flags : 0;

  if (self->leader != NULL)
    {
      /* A damaged log may go on after a thread's end. */
      if (self->user.context.descriptors == NULL)
        self->user.context = tl_file_context_copy (NULL, &system->files);
      return;
    }
  self->leader = flags & SHARES_PROCESS ? parent->leader : self;
  self->user.context = tl_file_context_copy (
      parent != NULL && !(flags & SHARES_DESCRIPTORS) ? &parent->user.context : NULL, &system->files);
  if (flags & SHARES_DESCRIPTORS)
    {
      tl_descriptor_table_unref (self->user.context.descriptors);
      self->user.context.descriptors = tl_descriptor_table_ref (parent->user.context.descriptors);
      *self->user.context.folder = *parent->user.context.folder;
    }
  if (flags & SHARES_FOLDER)
    self->user.context.folder = parent->user.context.folder;
  self->is_named = parent != NULL && parent->is_named;
  join_process (self, system->files.trace, parent);
  set_name (self, system->files.trace,
            self->is_named ? tl_trace_edit_thread (system->files.trace, parent->user.thread)->name : NULL);
}

void
tl_strace_thread_set_pid (TlStraceThread *self, TlTrace *trace, guint32 pid)
{
  tl_trace_edit_thread (trace, self->user.thread)->id = self->pid = pid;
  if (self->leader != NULL)
    set_name (self, trace, NULL);
}

void
tl_strace_thread_end (TlStraceThread *self)
{
  g_clear_pointer (&self->user.context.descriptors, tl_descriptor_table_unref);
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
  TlProcess *process = tl_trace_edit_process (trace, self->user.process);

  process->end = MAX (time, process->start);
  process->exit_kind = kind;
  process->exit_code = code;
}

void
tl_strace_thread_become (TlStraceThread *self, TlStraceSystem *system, const char *program,
                         TlCursor arguments)
{
  g_autoptr (TlDescriptorTable) shared = self->user.context.descriptors;

  self->user.context.descriptors = tl_file_context_copy (&self->user.context, &system->files).descriptors;
  tl_trace_edit_process (system->files.trace, self->user.process)->command =
      tl_trace_take_text (system->files.trace, dup_command (arguments));
  tl_strace_thread_rename (self, system, tl_text_get_basename (program));
  if (self->leader != self)
    tl_strace_thread_rename (self->leader, system, tl_text_get_basename (program));
}

void
tl_strace_thread_rename (TlStraceThread *self, TlStraceSystem *system, const char *name)
{
  self->is_named = TRUE;
  set_name (self, system->files.trace, tl_trace_intern (system->files.trace, name));
}
