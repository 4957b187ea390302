#include "readers/pack/tl-pack-format.h"

#include "model/tl-files.h"
#include "model/tl-frames.h"
#include "model/tl-gpu.h"
#include "model/tl-io-requests.h"
#include "model/tl-loading.h"
#include "model/tl-metadata-track.h"
#include "model/tl-samples.h"
#include "model/tl-scheduling.h"
#include "model/tl-screenshots.h"
#include "model/tl-tasks.h"

/* Mappings and copies of stacks are left out, since they only serve to unwind. */
const TlTableInfo *const tl_pack_tables[] = {
  &tl_sources_table,
  &tl_processes_table,
  &tl_threads_table,
  &tl_event_counts_table,
  &tl_names_table,
  &tl_modules_table,
  &tl_addresses_table,
  &tl_stack_nodes_table,
  &tl_callstacks_table,
  &tl_labels_table,
  &tl_track_infos_table,
  &tl_metadata_types_table,
  &tl_metadata_values_table,
  &tl_metadata_stacks_table,
  &tl_game_frames_table,
  &tl_rendering_frames_table,
  &tl_marks_table,
  &tl_logs_table,
  &tl_notes_table,
  &tl_screenshots_table,
  &tl_file_ops_table,
  &tl_io_requests_table,
  &tl_packages_table,
  &tl_load_requests_table,
  &tl_package_imports_table,
  &tl_load_steps_table,
  &tl_sample_events_table,
  &tl_sample_contexts_table,
  &tl_samples_table,
  &tl_thread_states_table,
  &tl_task_contexts_table,
  &tl_tasks_table,
  &tl_task_edges_table,
  &tl_block_contexts_table,
  &tl_blocks_table,
  &tl_memory_clock_table,
  &tl_swaps_table,
  &tl_gpu_ops_table,
  &tl_links_table,
  &tl_file_upkeep_table,
  NULL,
};

G_STATIC_ASSERT (G_N_ELEMENTS (tl_pack_tables) - 1 == TL_N_TABLES - 2);

static const struct
{
  const char *name;
  const TlTrackType *type;
  gboolean is_without_items;
} track_types[] = {
  { "scope", &tl_scope_track_type },
  { "slice", &tl_slice_track_type },
  { "region", &tl_region_track_type },
  { "gap", &tl_gap_track_type },
  { "sample", &tl_sample_track_type },
  { "metadata", &tl_metadata_track_type },
  { "thread-state", &tl_thread_state_track_type },
  { "absence", &tl_absence_track_type },
  { "cpu", &tl_cpu_track_type },
  { "task", &tl_task_track_type },
  { "task-wait", &tl_task_wait_track_type },
  { "load-step", &tl_load_step_track_type },
  { "load-request", &tl_load_request_track_type },
  { "io-request", &tl_io_request_track_type },
  { "file", &tl_file_track_type },
  { "queue", &tl_queue_track_type },
  { "screenshot", &tl_screenshot_track_type },
  { "game-frame", &tl_frame_track_types[TL_FRAME_GAME] },
  { "rendering-frame", &tl_frame_track_types[TL_FRAME_RENDERING] },
  { "drawn-game-frame", &tl_frame_track_types[TL_FRAME_GAME], TRUE },
  { "drawn-rendering-frame", &tl_frame_track_types[TL_FRAME_RENDERING], TRUE },
};

const TlTableInfo *
tl_pack_get_layout (const TlTableInfo *table)
{
  return table->fields->type == TL_TYPE_RECORD ? table->fields->target : table;
}

static const TlTrackType *
get_type (gsize index)
{
  return track_types[index].is_without_items ? track_types[index].type->without_items
                                             : track_types[index].type;
}

const char *
tl_pack_get_track_type_name (const TlTrackType *type)
{
  for (gsize i = 0; i < G_N_ELEMENTS (track_types); i++)
    if (get_type (i) == type)
      return track_types[i].name;
  g_assert_not_reached ();
}

const TlTrackType *
tl_pack_find_track_type (const char *name)
{
  for (gsize i = 0; i < G_N_ELEMENTS (track_types); i++)
    if (g_strcmp0 (track_types[i].name, name) == 0)
      return get_type (i);
  return NULL;
}
