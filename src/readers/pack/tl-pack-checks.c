/* What the model takes for granted of a row, because the other readers make rows themselves. */

#include "model/tl-code.h"
#include "model/tl-files.h"
#include "model/tl-frames.h"
#include "model/tl-gpu.h"
#include "model/tl-io-requests.h"
#include "model/tl-links.h"
#include "model/tl-loading.h"
#include "model/tl-memory.h"
#include "model/tl-metadata.h"
#include "model/tl-samples.h"
#include "model/tl-scheduling.h"
#include "model/tl-screenshots.h"
#include "model/tl-tasks.h"
#include "readers/pack/tl-pack-private.h"

/* A stack that was unwound has the frames that were recorded too. */
#define MAX_STACK_DEPTH (2 * TL_MAX_FRAMES)

static gboolean
is_row (guint32 id)
{
  return id != TL_NO_ROW;
}

static gboolean
is_known (TlTime time)
{
  return time != TL_TIME_OPEN;
}

/* The end may be open. */
static gboolean
is_span (TlTime start, TlTime end)
{
  return is_known (start) && start <= end;
}

static gboolean
is_instance (TlInstance instance)
{
  return is_known (instance.start) && is_row (instance.item) && is_row (instance.track);
}

static gconstpointer
get_previous (const TlUnpacking *self, const TlTableInfo *table)
{
  const TlVector *rows = &self->trace->tables[table->id];

  return rows->len > 0 ? tl_vector_at (rows, rows->len - 1) : NULL;
}

static gboolean
check_source (const TlUnpacking *self, const TlSource *row)
{
  for (TlClock clock = 0; clock < TL_N_CLOCKS; clock++)
    if (row->clocks[clock].offset <= TL_TIME_MIN / 2 || row->clocks[clock].offset >= TL_TIME_MAX / 2)
      return FALSE;

  return row->name != NULL && row->format != NULL && is_known (row->origin) && is_span (row->first, row->last)
         && is_known (row->last) && (guint) row->alignment <= TL_NOT_ALIGNED
         && (guint) row->shared_clock < TL_N_CLOCKS && (guint64) row->sample_interval < TL_TIME_REACH
         && self->n_sources < TL_MAX_THREADS;
}

/* An identity becomes a part of paths and addresses. */
static gboolean
check_module (const TlModule *row)
{
  return row->name != NULL && is_row (row->source) && (guint) row->kind <= TL_IMAGE_NONE
         && (guint) row->offsets <= TL_OFFSETS_ABSOLUTE
         && (row->identity == NULL
             || (*row->identity != '\0'
                 && row->identity[strspn (row->identity, "0123456789abcdefABCDEF")] == '\0'));
}

static gboolean
check_track (const TlTrackInfo *row)
{
  static const TlTrackType *const of_a_thread[] = { &tl_sample_track_type,       &tl_file_track_type,
                                                    &tl_thread_state_track_type, &tl_absence_track_type,
                                                    &tl_task_track_type,         &tl_task_wait_track_type };
  gboolean needs_thread = row->type->layout == TL_LAYOUT_NESTED;

  for (gsize i = 0; i < G_N_ELEMENTS (of_a_thread); i++)
    needs_thread |= row->type == of_a_thread[i];
  return is_row (row->source) && (is_row (row->thread) || !needs_thread);
}

static gboolean
check_frame (const TlFrame *row, const TlFrame *previous)
{
  return is_span (row->start, row->end.time) && is_row (row->thread)
         && (previous == NULL || previous->start <= row->start);
}

static gboolean
check_file_op (const TlFileOp *row)
{
  return is_span (row->start, row->end.time) && is_row (row->thread) && is_row (row->file)
         && row->kind < TL_N_FILE_OP_KINDS && row->ending <= TL_FILE_ENDED_UNSEEN;
}

static gboolean
check_block (const TlUnpacking *self, const TlBlock *row, const TlBlock *previous)
{
  /* Each earlier event began or ended one of the blocks before. */
  return row->size <= TL_MAX_BLOCK_SIZE && row->context != 0
         && row->alloc_event <= 2 * (guint64) self->trace->blocks.len && row->alloc_event <= row->free_event
         && (previous == NULL || previous->alloc_event <= row->alloc_event) && row->alignment_bits < 64;
}

static gboolean
check_tick (const TlUnpacking *self, const TlMemoryTick *row, const TlMemoryTick *previous)
{
  return is_known (row->time)
         && (guint64) row->first_event
                <= MIN (self->trace->n_memory_events, 2 * (guint64) self->trace->blocks.len)
         && (previous == NULL || (previous->time <= row->time && previous->first_event <= row->first_event));
}

static gboolean
check_gpu_op (const TlUnpacking *self, const TlGpuOp *row)
{
  return is_instance (row->slice) && is_span (row->slice.start, row->end) && is_known (row->end)
         && (guint) row->kind <= TL_GPU_FILL && (!is_row (row->launch.track) || is_instance (row->launch));
}

gboolean
tl_pack_check_row (const TlUnpacking *self, const TlTableInfo *table, gconstpointer row)
{
  const TlTrace *trace = self->trace;
  gconstpointer previous = get_previous (self, table);

#define AS(Row) ((const Row *) row)
  switch (table->id)
    {
    case TL_TABLE_sources:
      return check_source (self, row);
    case TL_TABLE_processes:
      return is_row (AS (TlProcess)->source) && (guint) AS (TlProcess)->exit_kind <= TL_EXIT_BY_SIGNAL;
    case TL_TABLE_threads:
      return AS (TlThread)->name != NULL && is_row (AS (TlThread)->source)
             && trace->threads.len < TL_MAX_THREADS;
    case TL_TABLE_event_counts:
      return AS (TlEventCount)->name != NULL;
    case TL_TABLE_modules:
      return check_module (row);
    case TL_TABLE_stack_nodes:
      return is_row (AS (TlStackNode)->address)
             && *tl_vector_row (&self->stack_depths, guint32, AS (TlStackNode)->caller) < MAX_STACK_DEPTH;
    case TL_TABLE_labels:
      return AS (TlLabel)->name != NULL && AS (TlLabel)->category != NULL
             && (guint) AS (TlLabel)->role <= TL_LABEL_ANNOTATION
             && (!AS (TlLabel)->has_address || is_row (AS (TlLabel)->address));
    case TL_TABLE_track_infos:
      return check_track (row) && trace->track_infos.len < TL_MAX_LANES;
    case TL_TABLE_metadata_types:
      return AS (TlMetadataType)->name != 0;
    case TL_TABLE_metadata_values:
      return is_row (AS (TlMetadataValue)->type);
    case TL_TABLE_metadata_stacks:
      return AS (TlMetadataStack)->value != 0
             && AS (TlMetadataStack)->depth
                    == tl_trace_get_metadata_stack (trace, AS (TlMetadataStack)->parent)->depth + 1
             && AS (TlMetadataStack)->depth <= TL_MAX_DEPTH;
    case TL_TABLE_game_frames:
    case TL_TABLE_rendering_frames:
      return check_frame (row, previous);
    case TL_TABLE_marks:
      return is_known (AS (TlMark)->time) && AS (TlMark)->text != 0;
    case TL_TABLE_logs:
      return is_known (AS (TlLog)->time) && AS (TlLog)->text != 0
             && (guint) AS (TlLog)->level <= TL_LOG_UNKNOWN;
    case TL_TABLE_notes:
      return is_span (AS (TlNote)->start, AS (TlNote)->end) && is_known (AS (TlNote)->end);
    case TL_TABLE_screenshots:
      return is_known (AS (TlScreenshot)->time);
    case TL_TABLE_file_ops:
      return check_file_op (row);
    case TL_TABLE_io_requests:
      return is_known (AS (TlIoRequest)->created) && is_row (AS (TlIoRequest)->thread)
             && AS (TlIoRequest)->result <= TL_IO_UNRESOLVED;
    case TL_TABLE_load_requests:
      return is_span (AS (TlLoadRequest)->start, AS (TlLoadRequest)->end)
             && is_row (AS (TlLoadRequest)->thread);
    case TL_TABLE_load_steps:
      return is_span (AS (TlLoadStep)->start, AS (TlLoadStep)->end.time) && is_row (AS (TlLoadStep)->thread)
             && AS (TlLoadStep)->kind <= TL_LOAD_POST_LOAD
             && (guint64) AS (TlLoadStep)->self_time <= TL_TIME_REACH;
    case TL_TABLE_sample_events:
      return AS (TlSampleEvent)->name != NULL && is_row (AS (TlSampleEvent)->source);
    case TL_TABLE_sample_contexts:
      return is_row (AS (TlSampleContext)->thread) && is_row (AS (TlSampleContext)->event);
    case TL_TABLE_samples:
      return is_known (AS (TlSample)->time) && AS (TlSample)->context != 0 && AS (TlSample)->recorded != 0;
    case TL_TABLE_thread_states:
      return AS (TlThreadState)->kind < TL_N_THREAD_STATES;
    case TL_TABLE_tasks:
      return AS (TlTask)->context != 0 && AS (TlTask)->last_edge == 0
             && (!tl_task_has_run (row) || AS (TlTask)->started <= AS (TlTask)->finished);
    case TL_TABLE_task_edges:
      return is_row (AS (TlTaskEdge)->before) && is_row (AS (TlTaskEdge)->after)
             && AS (TlTaskEdge)->before != AS (TlTaskEdge)->after;
    case TL_TABLE_block_contexts:
      return is_row (AS (TlBlockContext)->thread);
    case TL_TABLE_blocks:
      return check_block (self, row, previous);
    case TL_TABLE_memory_clock:
      return check_tick (self, row, previous);
    case TL_TABLE_swaps:
      return is_span (AS (TlSwap)->out, AS (TlSwap)->in.time) && AS (TlSwap)->size <= TL_MAX_BLOCK_SIZE;
    case TL_TABLE_gpu_ops:
      return check_gpu_op (self, row);
    case TL_TABLE_links:
      return is_instance (AS (TlLink)->from) && is_instance (AS (TlLink)->to);
    default:
      return TRUE;
    }
#undef AS
}
