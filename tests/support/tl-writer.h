/* Writes a .utrace in protocol 7, with a clock of 1 GHz. Any thread may log. */

#pragma once

#include <glib.h>

typedef struct _TlWriter TlWriter;

/* One field's value, in the order of the event's declaration. */
typedef struct
{
  guint64 number;
  gconstpointer data;
  gsize size;
} TlValue;

#define TL_TEXT(text) ((TlValue){ 0, (text), strlen (text) })
#define TL_ARRAY(data, size) ((TlValue){ 0, (data), (size) })

/* Threads are numbered from this. */
#define TL_FIRST_THREAD 2

TlWriter *tl_writer_new (guint64 start);
GBytes *tl_writer_free_to_bytes (TlWriter *self);

/* A thread's events then share packets of up to @size bytes, as the engine's do. */
void tl_writer_set_packet_size (TlWriter *self, guint size);
/* Hands over what has been written since the last call. */
GBytes *tl_writer_take_bytes (TlWriter *self);

/* Declares an event, or declares it again with other fields. They are spelled as in tl-writer.c. */
void tl_writer_declare (TlWriter *self, const char *event, gboolean is_important, const char *fields);

void tl_writer_log_values (TlWriter *self, guint thread, const char *event, const TlValue *values);
#define tl_writer_log(self, thread, event, ...)                                                              \
  tl_writer_log_values (self, thread, event, (const TlValue[]){ __VA_ARGS__ })

/* The next event of @thread lasts until the matching leave. */
void tl_writer_enter (TlWriter *self, guint thread);
void tl_writer_leave (TlWriter *self, guint thread);

void tl_writer_begin_scope_at (TlWriter *self, guint thread, guint64 time, const char *name, const char *file,
                               guint line);
#define tl_writer_begin_scope(self, thread, time, name)                                                      \
  tl_writer_begin_scope_at (self, thread, time, name, "", 0)
void tl_writer_end_scope (TlWriter *self, guint thread, guint64 time);

/* Adds to the data of a CpuProfiler.EventBatchV3. After the first record, @time is a difference. A @timer of
 * 0 ends a scope. */
void tl_writer_append_record (GByteArray *batch, guint64 time, guint timer);
