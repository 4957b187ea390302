#include "tl-writer.h"

#include <stdlib.h>

enum
{
  IMPORTANT = 0x01,
  HAS_AUX = 0x02,
  NO_SYNC = 0x04
};
enum
{
  DECLARATIONS,
  IMPORTANT_EVENTS,
  SYNC_STREAM = 0x3fff
};
enum
{
  AUX_SEGMENT = 1,
  AUX_TERMINAL = 3,
  ENTER_SCOPE = 4,
  LEAVE_SCOPE = 5,
  FIRST_UID = 16
};

/* A field is its name, a colon, and its type byte in hex: 00 to 03 are unsigned integers of 1 to 8 bytes,
 * 12 and 13 are signed, 80 to 83 are arrays, and 88 is text. */
typedef struct
{
  const char *name;
  guint flags;
  const char *fields;
} Declaration;

static const Declaration declarations[] = {
  { "$Trace.NewTrace", IMPORTANT, "StartCycle:03 CycleFrequency:03" },
  { "$Trace.ThreadInfo", IMPORTANT, "ThreadId:02 SortHint:12 Name:88" },
  { "Diagnostics.Session2", IMPORTANT, "Platform:88 AppName:88" },
  { "Diagnostics.ModuleInit", IMPORTANT, "SymbolFormat:88 ModuleBaseShift:00" },
  { "Diagnostics.ModuleLoad", IMPORTANT, "Name:88 Base:03 Size:02 ImageId:80" },
  { "CpuProfiler.EventSpec", IMPORTANT, "Id:02 Name:88 File:88 Line:02" },
  { "CpuProfiler.EventBatchV3", NO_SYNC, "Data:80" },
  { "GpuProfiler.EventSpec", IMPORTANT, "EventType:02 Name:81" },
  { "GpuProfiler.Frame", 0, "CalibrationBias:03 TimestampBase:03 Data:80" },
  { "GpuProfiler.QueueSpec", IMPORTANT, "QueueId:02 TypeString:88" },
  { "GpuProfiler.EventBreadcrumbSpec", IMPORTANT, "SpecId:02 StaticName:88 NameFormat:88 FieldNames:80" },
  { "GpuProfiler.EventBeginBreadcrumb", 0, "SpecId:02 QueueId:02 GPUTimestampTOP:03 Metadata:80" },
  { "GpuProfiler.EventEndBreadcrumb", 0, "QueueId:02 GPUTimestampBOP:03" },
  { "GpuProfiler.EventBeginWork", 0, "QueueId:02 GPUTimestampTOP:03 CPUTimestamp:03" },
  { "GpuProfiler.EventEndWork", 0, "QueueId:02 GPUTimestampBOP:03" },
  { "GpuProfiler.EventWait", 0, "QueueId:02 StartTime:03 EndTime:03" },
  { "GpuProfiler.EventStats", 0, "QueueId:02 NumDraws:02 NumPrimitives:02" },
  { "GpuProfiler.EventFrameBoundary", 0, "QueueId:02 FrameNumber:02" },
  { "Misc.BeginFrame", 0, "Cycle:03 FrameType:00" },
  { "Misc.EndFrame", 0, "Cycle:03 FrameType:00" },
  { "Misc.BookmarkSpec", IMPORTANT, "BookmarkPoint:03 FormatString:88" },
  { "Misc.Bookmark", 0, "Cycle:03 BookmarkPoint:03 FormatArgs:80" },
  { "Misc.RegionBegin", 0, "Cycle:03 RegionName:88" },
  { "Misc.RegionEnd", 0, "Cycle:03 RegionName:88" },
  { "Counters.Spec", IMPORTANT, "Id:01 Type:00 Name:88" },
  { "Counters.SetValueInt", 0, "Cycle:03 Value:13 CounterId:01" },
  { "Logging.LogCategory", IMPORTANT, "CategoryPointer:03 Name:88" },
  { "Logging.LogMessageSpec", IMPORTANT, "LogPoint:03 CategoryPointer:03 Verbosity:00 FormatString:88" },
  { "Logging.LogMessage", 0, "LogPoint:03 Cycle:03 FormatArgs:80" },
  { "PlatformFile.BeginOpen", 0, "Cycle:03 Path:88" },
  { "PlatformFile.EndOpen", 0, "Cycle:03 FileHandle:03" },
  { "PlatformFile.BeginRead", 0, "Cycle:03 ReadHandle:03 FileHandle:03 Offset:03 Size:03" },
  { "PlatformFile.EndRead", 0, "Cycle:03 ReadHandle:03 SizeRead:03" },
  { "PlatformFile.BeginClose", 0, "Cycle:03 FileHandle:03" },
  { "PlatformFile.EndClose", 0, "Cycle:03" },
  { "Metadata.Asset", 0, "Name:88 Class:88 Package:88" },
  { "Memory.Init", IMPORTANT, "Version:00 MinAlignment:00 SizeShift:00" },
  { "Memory.HeapSpec", IMPORTANT, "Id:02 ParentId:02 Flags:01 Name:88" },
  { "Memory.Marker", 0, "Cycle:03" },
  { "Memory.CallstackSpec", NO_SYNC, "CallstackId:02 Frames:83" },
  { "Memory.CallstackSpecDelta7bit", NO_SYNC, "CallstackId:02 CompressedFrames:80" },
  { "Memory.CallstackSpecDeltaVarInt", NO_SYNC, "CallstackId:02 CompressedFrames:80" },
  { "Memory.CallstackSpecXORAndRLE", NO_SYNC, "CallstackId:02 CompressedFrames:80" },
  { "Stats.Spec", IMPORTANT, "Id:02 Name:88" },
  { "Stats.EventBatch2", NO_SYNC, "Data:80" },
  { "Memory.AllocSystem", 0, "Address:03 CallstackId:02 Size:02 AlignmentPow2_SizeLower:00" },
  { "Memory.FreeSystem", 0, "Address:03 CallstackId:02" },
  { "Memory.AllocVideo", 0, "Address:03 CallstackId:02 Size:02 AlignmentPow2_SizeLower:00" },
  { "Memory.FreeVideo", 0, "Address:03 CallstackId:02" },
  { "Memory.HeapMarkAlloc", 0, "Address:03 CallstackId:02 Flags:01 Heap:02" },
  { "Memory.MemorySwapOp", 0, "Address:03 CallstackId:02 CompressedSize:02 SwapOp:00" },
  { "Memory.TagSpec", IMPORTANT, "Tag:12 Parent:12 Display:88" },
  { "Memory.MemoryScope", NO_SYNC, "Tag:12" },
  { "Metadata.Level", 0, "Name:88" },
  { "LLM.TrackerSpec", IMPORTANT, "TrackerId:00 Name:88" },
  { "LLM.TagsSpec", IMPORTANT, "TagId:03 ParentId:03 Name:88" },
  { "LLM.TagValue", 0, "TrackerId:00 Cycle:03 Tags:83 Values:83" },
  { "Misc.ScreenshotHeader", 0, "Id:02 Name:88 Cycle:03 Width:02 Height:02 TotalChunkNum:02 Size:02" },
  { "Misc.ScreenshotChunk", 0, "Id:02 ChunkNum:02 Size:01 Data:80" },
  { "TaskTrace.Launched", 0, "Timestamp:03 TaskId:03 DebugName:88" },
  { "TaskTrace.Scheduled", 0, "Timestamp:03 TaskId:03" },
  { "TaskTrace.Started", 0, "Timestamp:03 TaskId:03" },
  { "TaskTrace.Finished", 0, "Timestamp:03 TaskId:03" },
  { "TaskTrace.Completed", 0, "Timestamp:03 TaskId:03" },
  { "TaskTrace.Destroyed", 0, "Timestamp:03 TaskId:03" },
  { "TaskTrace.SubsequentAdded", 0, "Timestamp:03 TaskId:03 SubsequentId:03" },
  { "TaskTrace.WaitingStarted", 0, "Timestamp:03 Tasks:83" },
  { "TaskTrace.WaitingFinished", 0, "Timestamp:03" },
  { "LoadTime.ClassInfo", IMPORTANT, "Class:03 Name:88" },
  { "LoadTime.NewAsyncPackage", 0, "AsyncPackage:03" },
  { "LoadTime.DestroyAsyncPackage", 0, "AsyncPackage:03" },
  { "LoadTime.NewLinker", 0, "Linker:03" },
  { "LoadTime.PackageSummary", 0, "AsyncPackage:03 TotalHeaderSize:02 Name:88" },
  { "LoadTime.AsyncPackageRequestAssociation", 0, "AsyncPackage:03 RequestId:03" },
  { "LoadTime.AsyncPackageImportDependency", 0, "AsyncPackage:03 ImportedAsyncPackage:03" },
  { "LoadTime.BeginRequest", 0, "Cycle:03 RequestId:03" },
  { "LoadTime.EndRequest", 0, "Cycle:03 RequestId:03" },
  { "LoadTime.BeginRequestGroup", 0, "Format:88 FormatArgs:80" },
  { "LoadTime.EndRequestGroup", 0, "" },
  { "LoadTime.BeginProcessSummary", 0, "Cycle:03 AsyncPackage:03" },
  { "LoadTime.EndProcessSummary", 0, "Cycle:03" },
  { "LoadTime.BeginCreateExport", 0, "Cycle:03 AsyncPackage:03" },
  { "LoadTime.EndCreateExport", 0, "Cycle:03 Object:03 Class:03" },
  { "LoadTime.BeginSerializeExport", 0, "Cycle:03 Object:03 SerialSize:03" },
  { "LoadTime.EndSerializeExport", 0, "Cycle:03" },
  { "LoadTime.BeginPostLoad", 0, "" },
  { "LoadTime.EndPostLoad", 0, "" },
  { "LoadTime.BeginPostLoadObject", 0, "Cycle:03 Object:03" },
  { "LoadTime.EndPostLoadObject", 0, "Cycle:03" },
  { "IoStore.BackendName", NO_SYNC, "BackendHandle:03 Name:88" },
  { "IoStore.RequestCreate", 0, "Cycle:03 RequestHandle:03 ChunkIdHash:02 ChunkType:00 Offset:03 Size:03" },
  { "IoStore.RequestStarted", 0, "Cycle:03 RequestHandle:03 BackendHandle:03" },
  { "IoStore.RequestCompleted", 0, "Cycle:03 RequestHandle:03 Size:03" },
  { "IoStore.RequestFailed", 0, "Cycle:03 RequestHandle:03" },
  { "IoStore.RequestUnresolved", 0, "Cycle:03 RequestHandle:03" },
  { "PlatformEvent.Settings", IMPORTANT, "SamplingInterval:02" },
  { "PlatformEvent.ContextSwitch", NO_SYNC, "StartTime:03 EndTime:03 ThreadId:02 CoreNumber:00" },
  { "PlatformEvent.StackSample", NO_SYNC, "Time:03 ThreadId:02 Addresses:83" },
  { "PlatformEvent.ThreadName", NO_SYNC, "ThreadId:02 ProcessId:02 Name:88" },
};

typedef struct
{
  guint uid;
  guint flags;
  gboolean has_aux;
  guint n_fields;
  guint8 sizes[16]; /* 0 for an array or a text */
} Type;

struct _TlWriter
{
  GHashTable *types; /* by name */
  guint n_types;
  GRecMutex lock;
  GByteArray *file;
  GHashTable *timers;
  guint32 serial;
  guint packet_size;
  guint last_stream; /* of the file's last packet, or 0 */
  guint last_size;
};

static void
put (GByteArray *bytes, guint64 value, guint size)
{
  value = GUINT64_TO_LE (value);
  g_byte_array_append (bytes, (const guint8 *) &value, size);
}

static void
put_text (GByteArray *bytes, const char *text, gsize length)
{
  g_byte_array_append (bytes, (const guint8 *) text, length);
}

static void
put_leb (GByteArray *bytes, guint64 value)
{
  for (; value >= 0x80; value >>= 7)
    put (bytes, value | 0x80, 1);
  put (bytes, value, 1);
}

static guint
get_type_byte (const char *field)
{
  return strtoul (strchr (field, ':') + 1, NULL, 16);
}

static guint
get_fixed_size (const char *field)
{
  return get_type_byte (field) & 0x80 ? 0 : 1 << (get_type_byte (field) & 3);
}

/* Records in the first two streams start with their uid and size. */
static void
put_packet (TlWriter *self, guint stream, guint uid, const GByteArray *body)
{
  g_autoptr (GRecMutexLocker) locker = g_rec_mutex_locker_new (&self->lock);

  if (stream >= TL_FIRST_THREAD && stream == self->last_stream
      && self->last_size + body->len <= self->packet_size)
    memcpy (self->file->data + self->file->len - self->last_size,
            &(guint16){ GUINT16_TO_LE (self->last_size + body->len) }, 2);
  else
    {
      self->last_size = stream < TL_FIRST_THREAD ? 8 : 4;
      put (self->file, body->len + self->last_size, 2);
      put (self->file, stream, 2);
    }
  self->last_stream = stream;
  self->last_size += body->len;
  if (stream < TL_FIRST_THREAD)
    put (self->file, uid | body->len << 16, 4);
  g_byte_array_append (self->file, body->data, body->len);
}

static void
declare (TlWriter *self, const Declaration *declaration)
{
  g_auto (GStrv) names = g_strsplit (declaration->name, ".", 2);
  g_auto (GStrv) fields = g_strsplit (declaration->fields, " ", -1);
  g_autoptr (GByteArray) body = g_byte_array_new ();
  Type type = { FIRST_UID + self->n_types++, declaration->flags, strstr (declaration->fields, ":8") != NULL,
                g_strv_length (fields) };

  g_assert (type.n_fields <= G_N_ELEMENTS (type.sizes));
  put (body, type.uid, 2);
  put (body, type.n_fields, 1);
  put (body, type.flags | (type.flags & IMPORTANT ? NO_SYNC : 0) | (type.has_aux ? HAS_AUX : 0), 1);
  put (body, strlen (names[0]) | strlen (names[1]) << 8, 2);
  for (guint i = 0, offset = 0; fields[i] != NULL; offset += type.sizes[i++])
    {
      type.sizes[i] = get_fixed_size (fields[i]);
      put (body, 0, 2);
      put (body, offset | type.sizes[i] << 16, 4);
      put (body, get_type_byte (fields[i]) | strcspn (fields[i], ":") << 8, 2);
    }
  for (guint i = 0; i < 2; i++)
    put_text (body, names[i], strlen (names[i]));
  for (guint i = 0; fields[i] != NULL; i++)
    put_text (body, fields[i], strcspn (fields[i], ":"));

  put_packet (self, DECLARATIONS, 0, body);
  g_hash_table_insert (self->types, g_strdup (declaration->name), g_memdup2 (&type, sizeof type));
}

void
tl_writer_declare (TlWriter *self, const char *event, gboolean is_important, const char *fields)
{
  declare (self, &(Declaration){ event, is_important ? IMPORTANT : 0, fields });
}

void
tl_writer_log_values (TlWriter *self, guint thread, const char *event, const TlValue *values)
{
  g_autoptr (GRecMutexLocker) locker = g_rec_mutex_locker_new (&self->lock);
  g_autoptr (GByteArray) body = g_byte_array_sized_new (64);
  const Type *type = g_hash_table_lookup (self->types, event);
  guint shift;

  g_assert (type != NULL);

  /* In a thread's stream, the low bit of a uid says that it takes two bytes. */
  shift = type->flags & IMPORTANT ? 0 : 1;
  if (shift != 0)
    put (body, type->uid << 1 | 1, 2);
  if (type->flags == 0)
    put (body, self->serial++, 3);
  for (guint i = 0; i < type->n_fields; i++)
    put (body, values[i].number, type->sizes[i]);
  for (guint i = 0; i < type->n_fields; i++)
    if (values[i].size > 0)
      {
        put (body, AUX_SEGMENT << shift | i << 8 | values[i].size << 13, 4);
        put_text (body, values[i].data, values[i].size);
      }
  if (type->has_aux)
    put (body, AUX_TERMINAL << shift, 1);
  put_packet (self, shift != 0 ? thread : IMPORTANT_EVENTS, type->uid, body);
}

static void
put_marker (TlWriter *self, guint thread, guint8 uid)
{
  put_packet (self, thread, 0, &(GByteArray){ &(guint8){ uid << 1 }, 1 });
}

void
tl_writer_enter (TlWriter *self, guint thread)
{
  put_marker (self, thread, ENTER_SCOPE);
}

void
tl_writer_leave (TlWriter *self, guint thread)
{
  put_marker (self, thread, LEAVE_SCOPE);
}

void
tl_writer_append_record (GByteArray *batch, guint64 time, guint timer)
{
  put_leb (batch, time << 2 | (timer != 0));
  if (timer != 0)
    put_leb (batch, timer << 1);
}

static void
log_batch (TlWriter *self, guint thread, guint64 time, guint timer)
{
  g_autoptr (GByteArray) batch = g_byte_array_new ();

  tl_writer_append_record (batch, time, timer);
  tl_writer_log (self, thread, "CpuProfiler.EventBatchV3", TL_ARRAY (batch->data, batch->len));
}

void
tl_writer_begin_scope_at (TlWriter *self, guint thread, guint64 time, const char *name, const char *file,
                          guint line)
{
  g_autoptr (GRecMutexLocker) locker = g_rec_mutex_locker_new (&self->lock);

  if (!g_hash_table_contains (self->timers, name))
    {
      g_hash_table_insert (self->timers, g_strdup (name),
                           GUINT_TO_POINTER (g_hash_table_size (self->timers) + 1));
      tl_writer_log (self, thread, "CpuProfiler.EventSpec", { g_hash_table_size (self->timers) },
                     TL_TEXT (name), TL_TEXT (file), { line });
    }
  log_batch (self, thread, time, GPOINTER_TO_UINT (g_hash_table_lookup (self->timers, name)));
}

void
tl_writer_end_scope (TlWriter *self, guint thread, guint64 time)
{
  log_batch (self, thread, time, 0);
}

TlWriter *
tl_writer_new (guint64 start)
{
  static const guint8 header[] = { '2', 'C', 'R', 'T', 0, 0, 4, 7 };
  TlWriter *self = g_new0 (TlWriter, 1);

  g_rec_mutex_init (&self->lock);
  self->file = g_byte_array_append (g_byte_array_new (), header, sizeof header);
  self->timers = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  self->types = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  for (gsize i = 0; i < G_N_ELEMENTS (declarations); i++)
    declare (self, &declarations[i]);
  tl_writer_log (self, 0, "$Trace.NewTrace", { start }, { 1000000000 });

  /* These tell a reader that nothing older is still to come. */
  for (guint i = 0; i < 3; i++)
    put (self->file, SYNC_STREAM << 16 | 4, 4);
  return self;
}

void
tl_writer_set_packet_size (TlWriter *self, guint size)
{
  self->packet_size = size;
}

GBytes *
tl_writer_take_bytes (TlWriter *self)
{
  GBytes *bytes = g_byte_array_free_to_bytes (self->file);

  self->file = g_byte_array_new ();
  self->last_stream = 0;
  return bytes;
}

GBytes *
tl_writer_free_to_bytes (TlWriter *self)
{
  GBytes *bytes = g_byte_array_free_to_bytes (self->file);

  g_hash_table_unref (self->timers);
  g_hash_table_unref (self->types);
  g_rec_mutex_clear (&self->lock);
  g_free (self);
  return bytes;
}
