/* The registry of the model's tables. A line here gives TlTrace a TlVector and TlSnapshot a TlRows of that
 * name. The table's own file defines its description, tl_NAME_table. */

#pragma once

/* The frames come first, in the order of TlFrameKind, so that they can also be indexed by kind. */
#define TL_FOR_EACH_TABLE(X)                                                                                 \
  X (game_frames)                                                                                            \
  X (rendering_frames)                                                                                       \
  X (addresses)                                                                                              \
  X (block_contexts)                                                                                         \
  X (blocks)                                                                                                 \
  X (callstacks)                                                                                             \
  X (event_counts)                                                                                           \
  X (file_ops)                                                                                               \
  X (file_upkeep)                                                                                            \
  X (gpu_ops)                                                                                                \
  X (io_requests)                                                                                            \
  X (labels)                                                                                                 \
  X (links)                                                                                                  \
  X (load_requests)                                                                                          \
  X (load_steps)                                                                                             \
  X (logs)                                                                                                   \
  X (mappings)                                                                                               \
  X (marks)                                                                                                  \
  X (memory_clock)                                                                                           \
  X (metadata_stacks)                                                                                        \
  X (metadata_types)                                                                                         \
  X (metadata_values)                                                                                        \
  X (modules)                                                                                                \
  X (names)                                                                                                  \
  X (notes)                                                                                                  \
  X (package_imports)                                                                                        \
  X (packages)                                                                                               \
  X (processes)                                                                                              \
  X (sample_contexts)                                                                                        \
  X (sample_events)                                                                                          \
  X (samples)                                                                                                \
  X (screenshots)                                                                                            \
  X (sources)                                                                                                \
  X (stack_copies)                                                                                           \
  X (stack_nodes)                                                                                            \
  X (swaps)                                                                                                  \
  X (task_contexts)                                                                                          \
  X (task_edges)                                                                                             \
  X (tasks)                                                                                                  \
  X (thread_states)                                                                                          \
  X (threads)                                                                                                \
  X (track_infos)
