/* File activity. Opens, reopens and closes pair by thread; reads and writes pair by request, on any thread.
 */

#include "base/text/tl-text.h"
#include "model/tl-files.h"
#include "readers/utrace/analyze/tl-utrace-analyzer.h"

static const TlAnomaly stray_end = { "file-end-without-begin", TL_SEVERITY_NOTE,
                                     N_ ("File operations end that did not begin in the trace") };
static const TlAnomaly displaced = {
  "file-begin-without-end", TL_SEVERITY_NOTE,
  N_ ("File operations stay unfinished because another took their place before they ended")
};
static const TlAnomaly unknown_handle = {
  "unknown-file-handle", TL_SEVERITY_NOTE,
  N_ ("Files are used that were not opened in the trace, so their paths are unknown")
};

typedef struct
{
  TlUtraceSession *session;
  TlIdMap files_by_handle; /* a file is numbered by the row of its first operation, plus one */
  TlIdMap requests[2];     /* reads, then writes; to a row plus one */
  GHashTable *lanes;       /* of unfinished operations, by row plus one */

  /* For Windows. */
  GHashTable *spellings; /* the first of each path, by its folded form */
  TlIdMap last_reads;    /* by file, to a row plus one */
} Files;

/* Stands for the file that the next operation is the first on. */
static guint32
get_next_file (Files *self)
{
  return self->session->trace->file_ops.len + 1;
}

/* A form of a Windows path in which letter case, the kind of slash, "." and ".." make no difference. */
static char *
dup_folded_path (const char *path)
{
  g_autofree char *folded = g_strdelimit (tl_text_fold (path), "\\", '/');
  g_auto (GStrv) parts = g_strsplit (folded, "/", -1);
  g_autoptr (GPtrArray) kept = g_ptr_array_new ();

  for (char **part = parts; *part != NULL; part++)
    if (g_str_equal (*part, "..") && kept->len > 0 && !g_str_equal (kept->pdata[kept->len - 1], ".."))
      g_ptr_array_set_size (kept, (int) kept->len - 1);
    else if (!g_str_equal (*part, ".") && (**part != '\0' || part == parts))
      g_ptr_array_add (kept, *part);
  g_ptr_array_add (kept, NULL);
  return g_strjoinv ("/", (char **) kept->pdata);
}

/* On Windows, a file goes by the spelling that it was first opened with. */
static const char *
unify_path (Files *self, const char *path)
{
  g_autofree char *folded = self->session->is_windows ? dup_folded_path (path) : NULL;
  const char *first = folded != NULL ? g_hash_table_lookup (self->spellings, folded) : path;

  if (first == NULL)
    g_hash_table_insert (self->spellings, g_steal_pointer (&folded), (gpointer) path);
  return first != NULL ? first : path;
}

static guint32
add_unknown_file (Files *self)
{
  tl_trace_report (self->session->trace, &unknown_handle);
  return get_next_file (self);
}

static TlLane *
steal_lane (Files *self, guint32 number)
{
  gpointer lane = NULL;

  g_hash_table_steal_extended (self->lanes, GUINT_TO_POINTER (number), NULL, &lane);
  return lane;
}

/* Windows records no end for a read that meets the end of its file. */
static void
end_unseen_read (Files *self, guint32 number, TlTime time)
{
  TlFileOp *op = number != 0 ? tl_vector_at (&self->session->trace->file_ops, number - 1) : NULL;

  if (op == NULL || op->end.time != TL_TIME_OPEN)
    return;
  op->ending = TL_FILE_ENDED_UNSEEN;
  tl_trace_end_file_op (self->session->trace, number - 1, steal_lane (self, number), time);
}

static TlText
get_path (Files *self, const TlUtraceEvent *event, TlFileOpKind kind, guint32 file)
{
  TlTrace *trace = self->session->trace;

  if (file != get_next_file (self))
    return tl_trace_edit_file_op (trace, file - 1)->path;
  return tl_trace_add_text (trace, kind == TL_FILE_OPEN ? unify_path (
                                       self, tl_utrace_session_get_text (self->session, event, KEY_Path, 2))
                                                        : "Unknown");
}

static void
begin (Files *self, const TlUtraceEvent *event, TlFileOpKind kind, guint32 file, guint64 handle)
{
  TlTrace *trace = self->session->trace;
  TlUtraceThread *thread = tl_utrace_session_get_thread (self->session, event);
  guint32 number = trace->file_ops.len + 1;
  guint32 previous;
  const TlFileOp *op = &(TlFileOp){
    .start = tl_utrace_session_event_time (self->session, event),
    .path = get_path (self, event, kind, file),
    .handle = handle,
    .offset = tl_utrace_uint (event, KEY_Offset),
    .size = tl_utrace_uint (event, KEY_Size),
    .file = file - 1,
    .metadata = thread->metadata,
    .thread = tl_utrace_session_show_thread (self->session, thread),
    .kind = kind,
  };

  tl_metadata_writer_note (&thread->metadata_track, trace, op->thread, op->metadata, op->start);
  if (tl_file_op_transfers (op))
    previous = tl_id_map_insert (
        &self->requests[kind - TL_FILE_READ],
        tl_utrace_uint (event, kind == TL_FILE_READ ? KEY_ReadHandle : KEY_WriteHandle), number);
  else
    {
      previous = thread->pending_file_ops[kind];
      thread->pending_file_ops[kind] = number;
    }

  if (kind == TL_FILE_READ && self->session->is_windows)
    {
      tl_id_map_insert (&self->last_reads, file, number);
      end_unseen_read (self, previous, op->start);
    }
  else if (previous != 0)
    {
      tl_trace_report (trace, &displaced);
      tl_track_close (steal_lane (self, previous), op->start, FALSE);
    }

  g_hash_table_insert (self->lanes, GUINT_TO_POINTER (number), tl_trace_begin_file_op (trace, op));
}

static void
end (Files *self, const TlUtraceEvent *event, guint32 number, guint64 result)
{
  TlTime time = tl_utrace_session_event_time (self->session, event);
  TlUtraceThread *thread;
  TlFileOp *op;

  if (number == 0)
    {
      tl_trace_report (self->session->trace, &stray_end);
      return;
    }

  op = tl_vector_at (&self->session->trace->file_ops, number - 1);
  /* A read that was taken to have ended by its file's close keeps that end. */
  if (op->end.time != TL_TIME_OPEN)
    {
      tl_trace_report (self->session->trace, &stray_end);
      return;
    }
  op->result = result;
  thread = tl_utrace_session_get_thread (self->session, event);
  op->ending = op->thread + 1 == thread->index ? TL_FILE_ENDED_ON_ITS_THREAD : TL_FILE_ENDED_ELSEWHERE;
  if (op->ending == TL_FILE_ENDED_ON_ITS_THREAD)
    tl_metadata_writer_note (&thread->metadata_track, self->session->trace, op->thread, thread->metadata,
                             time);
  if (op->kind == TL_FILE_CLOSE)
    end_unseen_read (self, tl_id_map_remove (&self->last_reads, op->file + 1), op->start);
  tl_trace_end_file_op (self->session->trace, number - 1, steal_lane (self, number), time);

  if ((op->kind == TL_FILE_OPEN || op->kind == TL_FILE_REOPEN) && result != TL_NO_HANDLE)
    tl_id_map_insert (&self->files_by_handle, result, op->file + 1);
}

static void
end_pending (Files *self, const TlUtraceEvent *event, TlFileOpKind kind, guint64 result)
{
  guint32 *pending = &tl_utrace_session_get_thread (self->session, event)->pending_file_ops[kind];

  end (self, event, *pending, result);
  *pending = 0;
}

static void
begin_transfer (Files *self, const TlUtraceEvent *event, TlFileOpKind kind)
{
  guint64 handle = tl_utrace_uint (event, KEY_FileHandle);
  guint32 file = tl_id_map_lookup (&self->files_by_handle, handle);

  if (file == 0)
    {
      file = add_unknown_file (self);
      tl_id_map_insert (&self->files_by_handle, handle, file);
    }

  begin (self, event, kind, file, handle);
}

static void
on_begin_open (gpointer state, const TlUtraceEvent *event)
{
  begin (state, event, TL_FILE_OPEN, get_next_file (state), TL_NO_HANDLE);
}

static void
on_begin_reopen (gpointer state, const TlUtraceEvent *event)
{
  Files *self = state;
  guint32 file = tl_id_map_lookup (&self->files_by_handle, tl_utrace_uint (event, KEY_OldFileHandle));

  if (file != 0)
    begin (self, event, TL_FILE_REOPEN, file, TL_NO_HANDLE);
  else
    tl_trace_report (self->session->trace, &unknown_handle);
}

static void
on_begin_close (gpointer state, const TlUtraceEvent *event)
{
  Files *self = state;
  guint64 handle = tl_utrace_uint (event, KEY_FileHandle);
  /* Now, not at its end: another thread can be given the handle in between. */
  guint32 file = tl_id_map_remove (&self->files_by_handle, handle);

  begin (self, event, TL_FILE_CLOSE, file != 0 ? file : add_unknown_file (self), handle);
}

static void
on_begin_read (gpointer state, const TlUtraceEvent *event)
{
  begin_transfer (state, event, TL_FILE_READ);
}

static void
on_begin_write (gpointer state, const TlUtraceEvent *event)
{
  begin_transfer (state, event, TL_FILE_WRITE);
}

static void
on_end_open (gpointer state, const TlUtraceEvent *event)
{
  end_pending (state, event, TL_FILE_OPEN, tl_utrace_uint (event, KEY_FileHandle));
}

static void
on_end_reopen (gpointer state, const TlUtraceEvent *event)
{
  end_pending (state, event, TL_FILE_REOPEN, tl_utrace_uint (event, KEY_NewFileHandle));
}

static void
on_end_close (gpointer state, const TlUtraceEvent *event)
{
  end_pending (state, event, TL_FILE_CLOSE, 0);
}

static void
on_end_read (gpointer state, const TlUtraceEvent *event)
{
  Files *self = state;

  end (self, event, tl_id_map_remove (&self->requests[0], tl_utrace_uint (event, KEY_ReadHandle)),
       tl_utrace_uint (event, KEY_SizeRead));
}

static void
on_end_write (gpointer state, const TlUtraceEvent *event)
{
  Files *self = state;

  end (self, event, tl_id_map_remove (&self->requests[1], tl_utrace_uint (event, KEY_WriteHandle)),
       tl_utrace_uint (event, KEY_SizeWritten));
}

/* An end that follows a loss may belong to a begin that was lost. */
static void
files_loss (gpointer state, TlUtraceThread *thread)
{
  for (gsize kind = 0; kind < G_N_ELEMENTS (thread->pending_file_ops); kind++)
    thread->pending_file_ops[kind] = 0;
}

static void
files_init (gpointer state)
{
  Files *self = state;

  self->lanes = g_hash_table_new (NULL, NULL);
  self->spellings = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
}

static void
files_clear (gpointer state)
{
  Files *self = state;

  tl_id_map_clear (&self->files_by_handle);
  tl_id_map_clear (&self->requests[0]);
  tl_id_map_clear (&self->requests[1]);
  g_hash_table_unref (self->lanes);
  g_hash_table_unref (self->spellings);
  tl_id_map_clear (&self->last_reads);
}

static const TlUtraceRoute routes[] = {
  { "PlatformFile.BeginOpen", on_begin_open },
  { "PlatformFile.EndOpen", on_end_open },
  { "PlatformFile.BeginReOpen", on_begin_reopen },
  { "PlatformFile.EndReOpen", on_end_reopen },
  { "PlatformFile.BeginClose", on_begin_close },
  { "PlatformFile.EndClose", on_end_close },
  { "PlatformFile.BeginRead", on_begin_read },
  { "PlatformFile.EndRead", on_end_read },
  { "PlatformFile.BeginWrite", on_begin_write },
  { "PlatformFile.EndWrite", on_end_write },
  { NULL },
};

const TlUtraceAnalyzer tl_utrace_files_analyzer = { sizeof (Files), routes, .init = files_init,
                                                    .loss = files_loss, .clear = files_clear };
