#include "readers/posix/tl-file-calls.h"

#include "base/text/tl-text.h"
#include "model/tl-code.h"

typedef struct
{
  TlFileUser *user;
  TlFileSystem *system;
  const TlFileCall *call;
} Step;

static TlOpening *
get_opening (const Step *step, guint end)
{
  TlOpening *opening =
      tl_file_context_look_up (&step->user->context, step->system, &step->call->ends[end].descriptor);

  return opening != NULL && opening->file != NULL ? opening : NULL;
}

static const char *
get_path (const Step *step, guint end)
{
  const TlCallEnd *which = &step->call->ends[end];

  return tl_file_context_resolve (&step->user->context, step->system, &which->descriptor,
                                  which->path != NULL ? which->path : "");
}

static gint64
get_descriptor (const Step *step, guint end)
{
  return step->call->ends[end].descriptor.number;
}

static gboolean
is_called_by_loader (const Step *step)
{
  const TlTrace *trace = step->system->trace;
  guint32 node, module;

  if (step->call->callstack == 0)
    return FALSE;
  node = tl_vector_row (&trace->callstacks, TlCallstack, step->call->callstack)->innermost;
  module = tl_vector_row (&trace->addresses, TlAddress,
                          tl_vector_row (&trace->stack_nodes, TlStackNode, node)->address)
               ->module;
  return module != TL_NO_MODULE
         && g_str_has_prefix (tl_text_get_basename (tl_vector_row (&trace->modules, TlModule, module)->name),
                              "ld-linux");
}

/* Completes @op, which has its kind, handle and sizes, and adds it. */
static void
add_op (const Step *step, TlOpening *opening, TlRange span, TlFileOp op)
{
  TlTrace *trace = step->system->trace;
  gboolean has_failed = step->call->result < 0 && span.to != TL_TIME_OPEN;
  guint32 row = trace->file_ops.len;
  TlLane *lane;

  opening->first_op = MIN (opening->first_op, row);
  op.start = span.from;
  op.path = opening->file->path_id;
  op.file = opening->first_op;
  op.thread = step->user->thread;
  op.callstack = step->call->callstack;
  op.metadata = step->call->metadata;
  op.error = has_failed ? step->call->error : 0;
  op.flags |= (opening->file->is_special ? TL_FILE_SPECIAL : 0) | (opening->is_loader ? TL_FILE_BY_LOADER : 0)
              | (opening->file->is_replaced ? TL_FILE_REPLACED : 0) | (has_failed ? TL_FILE_FAILED : 0);
  opening->file->is_replaced = FALSE;

  lane = tl_trace_begin_file_op (trace, &op);
  if (span.to != TL_TIME_OPEN)
    tl_trace_end_file_op (trace, row, lane, span.to);
  else
    tl_track_close (lane, span.from, FALSE);
}

/* The C library's search for the system's locales counts with the loader's work. */
static gboolean
is_runtime_file (const char *path)
{
  return g_str_has_prefix (path, "/etc/ld.so.") || g_str_has_prefix (path, "/usr/lib/locale/")
         || g_str_has_prefix (path, "/usr/share/locale") || strstr (path, "/gconv/gconv-modules") != NULL;
}

static gboolean
is_library (const char *path)
{
  const char *suffix = strstr (tl_text_get_basename (path), ".so");

  return suffix != NULL && (suffix[3] == '\0' || (suffix[3] == '.' && g_ascii_isdigit (suffix[4])));
}

/* For a call that names its file, and opens nothing. Returns the file. */
static TlKnownFile *
add_op_on_path (const Step *step, TlFileOp op)
{
  const char *path = get_path (step, 0), *missing = step->user->missing_library;
  TlOpening once = { tl_file_system_get_file (step->system, path), .first_op = TL_NO_ROW };

  /* After a failed open, the loader asks whether the folder exists at all. */
  once.is_loader = op.kind == TL_FILE_STAT
                   && (is_called_by_loader (step) || is_runtime_file (path)
                       || (missing != NULL && g_str_has_prefix (missing, path)));
  step->user->missing_library = NULL;
  op.handle = TL_NO_HANDLE;
  add_op (step, &once, step->call->span, op);
  return once.file;
}

/* For a call on the first descriptor. Returns what that refers to, or NULL. */
static TlOpening *
add_op_on_descriptor (const Step *step, TlFileOp op)
{
  TlOpening *opening = get_opening (step, 0);

  op.handle = get_descriptor (step, 0);
  if (opening != NULL)
    add_op (step, opening, step->call->span, op);
  return opening;
}

static void
follow_inheritance (const Step *step)
{
  const TlFileCall *call = step->call;
  TlOpening *opening = tl_file_system_open (
      step->system, tl_file_system_read_target (step->system, call->target), call->target);

  if (opening->file == NULL)
    return;
  opening->offset = call->ends[0].offset >= 0 ? (guint64) call->ends[0].offset : TL_NO_OFFSET;
  opening->appends = (call->flags & TL_CALL_APPENDS) != 0;
  opening->file->size = call->size;
  opening->file->is_special |= (call->flags & TL_CALL_ON_SPECIAL) != 0;
  tl_file_context_assign (&step->user->context, get_descriptor (step, 0), opening, FALSE);
}

static void
follow_open (const Step *step)
{
  const TlFileCall *call = step->call;
  const char *given = get_path (step, 0);
  TlOpening *opening = tl_file_system_open (
      step->system,
      tl_cursor_more (&call->target) ? tl_file_system_read_target (step->system, call->target) : given,
      call->target);

  if (call->result >= 0)
    tl_file_context_assign (&step->user->context, call->result, opening,
                            call->flags & TL_CALL_CLOSES_ON_EXEC);
  if (opening->file == NULL)
    return;

  opening->offset = 0;
  opening->opener = step->user->process;
  opening->syncs_writes = (call->flags & TL_CALL_SYNCS_WRITES) != 0;
  opening->appends = (call->flags & TL_CALL_APPENDS) != 0;
  opening->is_loader = is_called_by_loader (step) || is_runtime_file (given)
                       || (call->flags & TL_CALL_AS_LOADER && is_library (given));
  step->user->missing_library = opening->is_loader && call->result < 0 ? given : NULL;
  if (call->result >= 0 && call->flags & TL_CALL_EMPTIES)
    opening->file->size = 0;
  add_op (step, opening, call->span,
          (TlFileOp){ .kind = TL_FILE_OPEN,
                      .handle = TL_NO_HANDLE,
                      .result = call->result >= 0 ? (guint64) call->result : TL_NO_HANDLE });
}

static void
follow_release (const Step *step)
{
  step->user->closing = get_opening (step, 0);
  step->user->is_closing = TRUE;
  tl_file_context_assign (&step->user->context, get_descriptor (step, 0), NULL, FALSE);
}

static void
follow_close (const Step *step)
{
  TlOpening *opening;

  if (!step->user->is_closing)
    follow_release (step);
  step->user->is_closing = FALSE;
  if ((opening = step->user->closing) == NULL)
    return;
  opening->was_closed = TRUE;
  add_op (step, opening, step->call->span,
          (TlFileOp){ .kind = TL_FILE_CLOSE, .handle = get_descriptor (step, 0) });
}

/* A file that its own process lets go of without a close counts as closed. */
static void
close_implicitly (const Step *step, TlOpening *opening, guint32 descriptor)
{
  if (opening->opener != step->user->process || opening->was_closed)
    return;
  opening->was_closed = TRUE;
  add_op (step, opening, (TlRange){ step->call->span.to, step->call->span.to },
          (TlFileOp){ .kind = TL_FILE_CLOSE, .handle = descriptor });
}

typedef struct
{
  const Step *step;
  guint32 first, last;
} Closing;

static gboolean
close_if_meant (guint32 number, TlDescriptorSlot *slot, gconstpointer data)
{
  const Closing *closing = data;
  const Step *step = closing->step;

  if (number < closing->first || number > closing->last)
    return FALSE;
  if (step->call->kind == TL_CALL_CLOSE_RANGE && step->call->flags & TL_CALL_CLOSES_ON_EXEC)
    {
      slot->closes_on_exec = TRUE;
      return FALSE;
    }
  close_implicitly (step, slot->opening, number);
  return TRUE;
}

/* Frees the descriptors from @first to @last, or for an exec only those that close on exec. */
static void
close_several (const Step *step, guint32 first, guint32 last)
{
  tl_descriptor_table_sweep (step->user->context.descriptors, step->call->kind == TL_CALL_EXEC,
                             close_if_meant, &(Closing){ step, first, last });
}

static void
follow_close_range (const Step *step)
{
  if (step->call->result == 0)
    close_several (step, get_descriptor (step, 0), get_descriptor (step, 1));
}

static void
transfer (const Step *step, TlFileOpKind kind, guint end)
{
  TlOpening *opening = get_opening (step, end);
  gint64 given = step->call->ends[end].offset;
  guint64 moved = MAX (step->call->result, 0), offset, after;

  if (opening == NULL)
    return;

  /* On Linux, a file that appends does so even for a write that names an offset. */
  offset = kind == TL_FILE_WRITE && opening->appends ? opening->file->size
           : given >= 0                              ? (guint64) given
                                                     : opening->offset;
  after = offset != TL_NO_OFFSET ? offset + moved : TL_NO_OFFSET;
  add_op (step, opening, step->call->span,
          (TlFileOp){ .kind = kind,
                      .handle = get_descriptor (step, end),
                      .offset = offset,
                      .size = MAX ((guint64) step->call->size, moved),
                      .result = moved,
                      .flags = kind == TL_FILE_WRITE && opening->syncs_writes ? TL_FILE_SYNCHRONOUS : 0 });
  if (given < 0)
    opening->offset = after;
  if (kind == TL_FILE_WRITE && moved > 0)
    opening->file->size = MAX (opening->file->size, after);
}

static void
follow_transfer (const Step *step)
{
  transfer (step, TL_FILE_READ, 0);
  transfer (step, TL_FILE_WRITE, 1);
}

/* These calls change what a descriptor or its file is like, and are no operations. */
static void
follow_change (const Step *step)
{
  const TlFileCall *call = step->call;
  TlOpening *opening = call->result >= 0 ? get_opening (step, 0) : NULL;

  if (opening == NULL)
    return;
  if (call->kind == TL_CALL_SEEK)
    opening->offset = call->ends[0].offset;
  else if (call->kind == TL_CALL_SET_APPEND)
    opening->appends = (call->flags & TL_CALL_APPENDS) != 0;
  else if (call->kind == TL_CALL_SET_CLOSE_ON_EXEC)
    tl_file_context_assign (&step->user->context, get_descriptor (step, 0), opening,
                            call->flags & TL_CALL_CLOSES_ON_EXEC);
  if (call->size >= 0)
    opening->file->size = call->size;
}

static void
follow_upkeep (const Step *step)
{
  TlTrace *trace = step->system->trace;
  const TlFileCall *call = step->call;

  if (call->name != NULL && call->span.to != TL_TIME_OPEN && call->span.to > call->span.from)
    tl_trace_add_row (trace, &tl_file_upkeep_table,
                      &(TlFileUpkeep){ .start = call->span.from,
                                       .end = call->span.to,
                                       .name = tl_trace_add_text (trace, call->name),
                                       .thread = step->user->thread });
}

static void
follow_truncate (const Step *step)
{
  follow_change (step);
  follow_upkeep (step);
}

static void
follow_duplicate (const Step *step)
{
  TlOpening *opening =
      tl_file_context_look_up (&step->user->context, step->system, &step->call->ends[0].descriptor);

  if (step->call->result >= 0 && step->call->result != get_descriptor (step, 0))
    tl_file_context_assign (&step->user->context, step->call->result, opening,
                            step->call->flags & TL_CALL_CLOSES_ON_EXEC);
}

/* The size tells where an append lands. A stat of a path may be of a link, and so is not trusted for that. */
static void
follow_stat (const Step *step)
{
  const TlFileCall *call = step->call;
  TlOpening *opening;

  if ((call->ends[0].path != NULL && *call->ends[0].path != '\0')
      || get_descriptor (step, 0) == TL_WORKING_FOLDER)
    {
      add_op_on_path (step, (TlFileOp){ .kind = TL_FILE_STAT });
      return;
    }
  if ((opening = add_op_on_descriptor (step, (TlFileOp){ .kind = TL_FILE_STAT })) == NULL || call->result < 0)
    return;
  opening->file->is_special |= (call->flags & TL_CALL_ON_SPECIAL) != 0;
  if (call->size >= 0)
    opening->file->size = call->size;
}

static void
replace (const Step *step, TlKnownFile *file)
{
  if (step->call->result != 0)
    return;
  file->is_replaced = TRUE;
  file->size = TL_NO_OFFSET;
}

static void
follow_rename (const Step *step)
{
  TlKnownFile *destination = tl_file_system_get_file (step->system, get_path (step, 1));

  step->system->n_renames++;
  replace (step,
           add_op_on_path (step, (TlFileOp){ .kind = TL_FILE_RENAME, .destination = destination->path_id }));
  replace (step, destination);
}

static void
follow_remove (const Step *step)
{
  replace (step, add_op_on_path (step, (TlFileOp){ .kind = TL_FILE_REMOVE }));
}

static void
follow_sync (const Step *step)
{
  add_op_on_descriptor (step, (TlFileOp){ .kind = TL_FILE_SYNC });
}

static void
follow_map (const Step *step)
{
  add_op_on_descriptor (
      step, (TlFileOp){ .kind = TL_FILE_MAP,
                        .offset = step->call->ends[0].offset,
                        .size = MAX (step->call->size, 0),
                        .flags = step->call->flags & TL_CALL_SHARES_WRITES ? TL_FILE_WRITABLE : 0 });
}

static void
follow_list (const Step *step)
{
  add_op_on_descriptor (step, (TlFileOp){ .kind = TL_FILE_LIST });
}

static void
follow_folder (const Step *step)
{
  if (step->call->result >= 0)
    *step->user->context.folder = get_path (step, 0);
}

static void
follow_exec (const Step *step)
{
  add_op_on_path (step, (TlFileOp){ .kind = TL_FILE_EXEC });
  if (step->call->result == 0)
    close_several (step, 0, G_MAXUINT32);
}

void
tl_file_user_follow (TlFileUser *self, TlFileSystem *system, const TlFileCall *call)
{
  static void (*const followers[TL_N_CALL_KINDS]) (const Step *step) = {
    [TL_CALL_INHERIT] = follow_inheritance,
    [TL_CALL_OPEN] = follow_open,
    [TL_CALL_RELEASE] = follow_release,
    [TL_CALL_CLOSE] = follow_close,
    [TL_CALL_CLOSE_RANGE] = follow_close_range,
    [TL_CALL_TRANSFER] = follow_transfer,
    [TL_CALL_SEEK] = follow_change,
    [TL_CALL_DUPLICATE] = follow_duplicate,
    [TL_CALL_SET_CLOSE_ON_EXEC] = follow_change,
    [TL_CALL_SET_APPEND] = follow_change,
    [TL_CALL_STAT] = follow_stat,
    [TL_CALL_TRUNCATE] = follow_truncate,
    [TL_CALL_RENAME] = follow_rename,
    [TL_CALL_REMOVE] = follow_remove,
    [TL_CALL_SYNC] = follow_sync,
    [TL_CALL_MAP] = follow_map,
    [TL_CALL_LIST] = follow_list,
    [TL_CALL_CHANGE_FOLDER] = follow_folder,
    [TL_CALL_EXEC] = follow_exec,
    [TL_CALL_UPKEEP] = follow_upkeep,
  };

  g_assert (call->kind < TL_N_CALL_KINDS && (call->result < 0 || call->span.to != TL_TIME_OPEN));
  if (followers[call->kind] != NULL)
    followers[call->kind](&(Step){ self, system, call });
}
