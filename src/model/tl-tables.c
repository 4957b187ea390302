#include "model/tl-tables.h"

#include "model/tl-address-space.h"
#include "model/tl-files.h"
#include "model/tl-gpu.h"
#include "model/tl-memory.h"
#include "model/tl-metadata.h"
#include "model/tl-samples.h"

#define TABLE(member, Row) offsetof (TlTrace, member), offsetof (TlSnapshot, member), sizeof (Row)
#define TABLE_OF_IDS(member, Row) offsetof (TlTrace, member), TL_NOT_IN_SNAPSHOT, sizeof (Row)

const TlTableInfo tl_trace_tables[] = {
  { TABLE (frames[TL_FRAME_GAME], TlFrame) },
  { TABLE (frames[TL_FRAME_RENDERING], TlFrame) },
  { TABLE_OF_IDS (names, TlNameCell), .has_none_row = TRUE },
  { TABLE_OF_IDS (labels, TlLabelCell) },
  { TABLE (marks, TlMark) },
  { TABLE (logs, TlLog) },
  { TABLE_OF_IDS (custom_tracks, TlCustomTrack) },
  { TABLE_OF_IDS (argument_words, guint32) },
  { TABLE (gpu_ops, TlGpuOp) },
  { TABLE (links, TlLink) },
  { TABLE_OF_IDS (records, TlRecordCell), .has_none_row = TRUE },
  { TABLE (metadata_types, TlMetadataType) },
  { TABLE (file_ops, TlFileOp) },
  { TABLE (blocks, TlBlock) },
  { TABLE (memory_clock, TlMemoryTick) },
  { TABLE (swaps, TlSwap) },
  { TABLE (samples, TlSample) },
  { TABLE (stack_copies, TlStackCopy) },
  { TABLE_OF_IDS (mappings, TlMapping), .has_none_row = TRUE },
  { TABLE (modules, TlModule) },
  { TABLE (addresses, TlAddress) },
  { TABLE (stack_nodes, TlStackNode), .has_none_row = TRUE },
  { TABLE (callstacks, TlCallstack), .has_none_row = TRUE },
  { 0 },
};
