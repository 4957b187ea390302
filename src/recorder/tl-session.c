#include "recorder/tl-session.h"

#include <sys/utsname.h>
#include <sys/wait.h>
#include <time.h>

#include "recorder/tl-proc.h"

/* By this age, a thread has usually been given its name. */
#define NAMING_AGE_NS 50000000

/* A program that starts while the recording ends has had no time to report. */
#define START_UP_NS 1000000000

static gint64
read_clock (clockid_t clock)
{
  struct timespec now;

  clock_gettime (clock, &now);
  return now.tv_sec * 1000000000 + now.tv_nsec;
}

gint64
tl_get_monotonic_time (void)
{
  return read_clock (CLOCK_MONOTONIC);
}

TlSession *
tl_session_new (int file)
{
  TlSession *self = g_new (TlSession, 1);
  struct utsname system;

  *self = (TlSession){ .processes = TL_VECTOR_INIT (TlRecordedProcess),
                       .threads = TL_VECTOR_INIT (TlRecordedThread),
                       .modules = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL) };
  tl_trace_writer_init (&self->writer, file);
  tl_trace_writer_begin (&self->writer, TL_RECORD_DATE);
  tl_trace_writer_add_signed (&self->writer, read_clock (CLOCK_REALTIME) - read_clock (CLOCK_MONOTONIC));
  if (uname (&system) == 0)
    {
      tl_session_set_property (self, "Host", system.nodename);
      tl_session_set_property (self, "Kernel", system.release);
      tl_session_set_property (self, "Architecture", system.machine);
    }
  return self;
}

int
tl_session_finish (TlSession *self, gboolean has_stragglers)
{
  gint64 now = tl_get_monotonic_time ();

  for (guint32 i = 0; i < self->threads.len; i++)
    {
      const TlRecordedThread *thread = tl_vector_at (&self->threads, i);

      if (thread->next_program != NULL && !(has_stragglers && now - thread->first_seen < START_UP_NS))
        tl_session_add_notice (self, TL_NOTICE_UNRECORDED_PROGRAM, 1, thread->next_program);
    }
  tl_session_add_notice (self, TL_NOTICE_STILL_RUNNING, has_stragglers, "");
  tl_trace_writer_begin (&self->writer, TL_RECORD_END);
  tl_trace_writer_close (&self->writer);
  return self->writer.error_number;
}

void
tl_session_free (TlSession *self)
{
  for (guint32 i = 0; i < self->threads.len; i++)
    g_free (tl_vector_row (&self->threads, TlRecordedThread, i)->next_program);
  for (guint32 i = 0; i < self->processes.len; i++)
    g_free (tl_vector_row (&self->processes, TlRecordedProcess, i)->name);
  for (guint i = 0; i < TL_N_NOTICES; i++)
    g_free (self->notices[i].subject);
  tl_vector_clear (&self->processes);
  tl_vector_clear (&self->threads);
  tl_id_map_clear (&self->processes_by_pid);
  tl_id_map_clear (&self->threads_by_tid);
  tl_id_map_clear (&self->threads_by_id);
  tl_id_map_clear (&self->parents_by_child_id);
  tl_id_map_clear (&self->addresses);
  tl_id_map_clear (&self->stack_nodes);
  g_hash_table_unref (self->modules);
  g_free (self);
}

void
tl_session_set_property (TlSession *self, const char *name, const char *value)
{
  tl_trace_writer_begin (&self->writer, TL_RECORD_PROPERTY);
  tl_trace_writer_add_text (&self->writer, name);
  tl_trace_writer_add_text (&self->writer, value);
}

void
tl_session_add_notice (TlSession *self, TlNotice notice, guint64 count, const char *subject)
{
  g_assert (notice != TL_NOTICE_NONE && notice < TL_N_NOTICES);
  if (count == 0)
    return;
  subject = subject != NULL ? subject : "";
  if (self->notices[notice].count == 0 && *subject != '\0')
    self->notices[notice].subject = g_utf8_make_valid (subject, -1);
  self->notices[notice].count += count;
  tl_trace_writer_begin (&self->writer, TL_RECORD_NOTICE);
  tl_trace_writer_add (&self->writer, notice);
  tl_trace_writer_add (&self->writer, count);
  tl_trace_writer_add_text (&self->writer, subject);
}

void
tl_session_add_time (TlSession *self, gint64 time)
{
  tl_trace_writer_begin (&self->writer, TL_RECORD_TIME);
  tl_trace_writer_add_time (&self->writer, time);
}

static TlRecordedProcess *
add_process (TlSession *self, guint32 pid, gint64 time)
{
  TlRecordedProcess *process = tl_vector_append (&self->processes);

  *process = (TlRecordedProcess){ .number = self->processes.len - 1, .pid = pid };
  tl_id_map_insert (&self->processes_by_pid, pid, self->processes.len);
  tl_trace_writer_begin (&self->writer, TL_RECORD_PROCESS);
  tl_trace_writer_add (&self->writer, pid);
  tl_trace_writer_add_time (&self->writer, time);
  return process;
}

static TlRecordedThread *
add_thread (TlSession *self, TlRecordedProcess *process, guint32 tid, gint64 time)
{
  TlRecordedThread *thread = tl_vector_append (&self->threads);

  *thread = (TlRecordedThread){
    .number = self->threads.len - 1, .tid = tid, .process = process, .first_seen = time
  };
  tl_id_map_insert (&self->threads_by_tid, tid, self->threads.len);
  tl_trace_writer_begin (&self->writer, TL_RECORD_THREAD);
  tl_trace_writer_add (&self->writer, tid);
  tl_trace_writer_add (&self->writer, process->number);
  return thread;
}

TlRecordedThread *
tl_session_announce_thread (TlSession *self, guint32 id, guint32 process_id, guint32 pid, guint32 tid,
                            gint64 time)
{
  const TlRecordedThread *first = id != process_id ? tl_session_get_thread (self, process_id) : NULL;
  TlRecordedProcess *process =
      first != NULL ? first->process : tl_vector_find (&self->processes, &self->processes_by_pid, pid);
  TlRecordedThread *thread = tl_vector_find (&self->threads, &self->threads_by_tid, tid);
  guint32 parent = tl_id_map_remove (&self->parents_by_child_id, id);

  if (process == NULL || (first == NULL && process->is_announced))
    process = add_process (self, pid, time);
  process->is_announced = TRUE;
  if (thread == NULL || thread->process != process || thread->has_ended)
    thread = add_thread (self, process, tid, time);
  tl_id_map_insert (&self->threads_by_id, id, thread->number + 1);

  if (parent != 0)
    {
      process->parent = tl_vector_at (&self->processes, parent - 1);
      g_free (process->name);
      process->name = g_strdup (process->parent->name);
      tl_trace_writer_add (tl_session_begin (self, thread, TL_RECORD_INHERIT), id);
    }
  return thread;
}

TlRecordedThread *
tl_session_find_thread (TlSession *self, guint32 pid, guint32 tid, gint64 time)
{
  TlRecordedThread *thread = tl_vector_find (&self->threads, &self->threads_by_tid, tid);
  TlRecordedProcess *process;

  if (thread != NULL && thread->process->pid == pid)
    return thread;
  process = tl_vector_find (&self->processes, &self->processes_by_pid, pid);
  return add_thread (self, process != NULL ? process : add_process (self, pid, time), tid, time);
}

void
tl_session_name_thread (TlSession *self, const TlRecordedThread *thread, const char *name)
{
  if (*name != '\0')
    tl_trace_writer_add_text (tl_session_begin (self, thread, TL_RECORD_THREAD_NAME), name);
}

void
tl_session_name_new_threads (TlSession *self)
{
  for (gint64 now = tl_get_monotonic_time (); self->n_named_threads < self->threads.len;
       self->n_named_threads++)
    {
      const TlRecordedThread *thread = tl_vector_at (&self->threads, self->n_named_threads);
      g_autofree char *name = NULL;

      if (now - thread->first_seen < NAMING_AGE_NS)
        break;
      if (!thread->has_ended && thread->tid != thread->process->pid && tl_proc_is_descendant (thread->tid)
          && (name = tl_proc_dup_name (thread->tid)) != NULL)
        tl_session_name_thread (self, thread, name);
    }
}

void
tl_session_add_fork (TlSession *self, const TlRecordedThread *thread, guint32 child_id)
{
  tl_id_map_insert (&self->parents_by_child_id, child_id, thread->process->number + 1);
  tl_trace_writer_add (tl_session_begin (self, thread, TL_RECORD_FORK), child_id);
}

void
tl_session_add_program (TlSession *self, TlRecordedThread *thread, gint64 time, const char *name,
                        const char *const *arguments)
{
  const gsize limit = 64 << 10;
  TlTraceWriter *writer = tl_session_begin (self, thread, TL_RECORD_PROGRAM);
  guint n_kept = 0;

  for (gsize size = 0; arguments[n_kept] != NULL && size < limit; n_kept++)
    size += strlen (arguments[n_kept]) + 1;
  tl_trace_writer_add_time (writer, time);
  tl_trace_writer_add_text (writer, name);
  tl_trace_writer_add (writer, n_kept + (arguments[n_kept] != NULL));
  for (guint i = 0; i < n_kept; i++)
    tl_trace_writer_add_text (writer, arguments[i]);
  if (arguments[n_kept] != NULL)
    tl_trace_writer_add_text (writer, "…");

  g_clear_pointer (&thread->next_program, g_free);
  g_free (thread->process->name);
  thread->process->name = g_strdup (name);
  thread->has_ended = FALSE;
}

void
tl_session_add_exit (TlSession *self, const TlRecordedThread *thread, guint32 child_pid, gint64 time,
                     int status)
{
  const TlRecordedProcess *process =
      child_pid != 0 ? tl_vector_find (&self->processes, &self->processes_by_pid, child_pid)
                     : thread->process;

  if (process == NULL || (child_pid != 0 && process->parent != thread->process))
    return;
  tl_trace_writer_begin (&self->writer, TL_RECORD_EXIT);
  tl_trace_writer_add (&self->writer, process->number);
  tl_trace_writer_add_time (&self->writer, time);
  tl_trace_writer_add (&self->writer, WIFSIGNALED (status));
  tl_trace_writer_add (&self->writer, WIFSIGNALED (status) ? WTERMSIG (status) : WEXITSTATUS (status));
}

void
tl_session_add_call (TlSession *self, TlRecordedThread *thread, const TlCall *call, guint32 stack,
                     const char *const texts[TL_N_CALL_TEXTS])
{
  const char *name = tl_call_get_name (call->number);
  TlTraceWriter *writer = &self->writer;

  if (call->kind == TL_CALL_EXEC)
    {
      g_free (thread->next_program);
      thread->next_program =
          call->flags & TL_CALL_HAS_NO_RESULT ? g_strdup (texts[TL_CALL_FIRST_PATH]) : NULL;
    }
  if (!self->records_files)
    return;
  if (name != NULL && !self->is_call_named[call->number])
    {
      self->is_call_named[call->number] = TRUE;
      tl_trace_writer_begin (writer, TL_RECORD_CALL_NAME);
      tl_trace_writer_add (writer, call->number);
      tl_trace_writer_add_text (writer, name);
    }
  if ((call->number == SYS_io_uring_setup || call->number == SYS_io_setup) && call->result >= 0)
    tl_session_add_notice (self, TL_NOTICE_IO_URING, 1, thread->process->name);

  tl_session_begin (self, thread, TL_RECORD_CALL);
  tl_trace_writer_add (writer, call->number);
  tl_trace_writer_add (writer, call->kind);
  tl_trace_writer_add (writer, call->flags);
  tl_trace_writer_add_time (writer, call->start);
  tl_trace_writer_add_time (writer, call->end);
  tl_trace_writer_add_signed (writer, call->result);
  tl_trace_writer_add_signed (writer, call->size);
  tl_trace_writer_add (writer, stack);
  for (guint i = 0; i < 2; i++)
    {
      tl_trace_writer_add_signed (writer, call->descriptors[i]);
      tl_trace_writer_add_signed (writer, call->offsets[i]);
      tl_trace_writer_add_text (writer, texts[i]);
    }
  tl_trace_writer_add_text (writer, texts[TL_CALL_TARGET]);
}

void
tl_session_add_annotation (TlSession *self, const TlRecordedThread *thread, guint32 kind, gint64 time,
                           guint64 value, const char *name, const char *text)
{
  TlTraceWriter *writer = tl_session_begin (self, thread, TL_RECORD_ANNOTATION);

  tl_trace_writer_add (writer, kind);
  tl_trace_writer_add_time (writer, time);
  tl_trace_writer_add (writer, value);
  tl_trace_writer_add_text (writer, name);
  tl_trace_writer_add_text (writer, text);
}

guint32
tl_session_add_module (TlSession *self, const char *path, const char *build_id)
{
  g_autofree char *key = g_strconcat (build_id, " ", path, NULL);
  guint32 number = GPOINTER_TO_UINT (g_hash_table_lookup (self->modules, key));

  if (number != 0)
    return number;
  number = g_hash_table_size (self->modules) + 1;
  g_hash_table_insert (self->modules, g_steal_pointer (&key), GUINT_TO_POINTER (number));
  tl_trace_writer_begin (&self->writer, TL_RECORD_MODULE);
  tl_trace_writer_add_text (&self->writer, path);
  tl_trace_writer_add_text (&self->writer, build_id);
  return number;
}

guint32
tl_session_add_frame (TlSession *self, guint32 caller, guint32 module, guint64 offset, gboolean is_return)
{
  /* A file is smaller than a terabyte, and an address without a module has 47 bits. */
  guint64 place =
      module != 0 ? ((guint64) module << 40 | (offset & (((guint64) 1 << 40) - 1))) << 2 | 2 : offset << 2;
  guint32 address = tl_id_map_lookup (&self->addresses, place | (is_return != 0));
  guint32 node;

  if (address == 0)
    tl_id_map_insert (&self->addresses, place | (is_return != 0), address = self->addresses.size + 1);
  if ((node = tl_id_map_lookup (&self->stack_nodes, (guint64) caller << 32 | address)) != 0)
    return node;

  tl_id_map_insert (&self->stack_nodes, (guint64) caller << 32 | address, node = ++self->n_stack_nodes);
  tl_trace_writer_begin (&self->writer, TL_RECORD_STACK_NODE);
  tl_trace_writer_add (&self->writer, node - caller);
  tl_trace_writer_add (&self->writer, module);
  tl_trace_writer_add (&self->writer, offset);
  tl_trace_writer_add (&self->writer, is_return != 0);
  return node;
}
