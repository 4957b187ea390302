/* What the parts of the demo game share. */

#pragma once

#include "tl-writer.h"

enum
{
  GAME_THREAD = TL_FIRST_THREAD,
  RENDER_THREAD,
  LOADING_THREAD,
  WORKER_THREAD
};

extern TlWriter *writer;
extern _Thread_local guint thread;

#define LOG(event, ...) tl_writer_log (writer, thread, event, __VA_ARGS__)
#define BEGIN(name) tl_writer_begin_scope_at (writer, thread, now (), name, __FILE__, __LINE__)

guint64 now (void);
void end (void);
void start_thread (guint id, const char *name);

/* demo-streaming.c. With a @truth_path, each task, package and request is also written there, as a line of
 * tab-separated values. */
void streaming_start (const char *truth_path);
void streaming_stop (void);
void streaming_animate (void);
/* Waits for a worker to load the village. */
void streaming_enter_village (void);
void streaming_load_synchronously (const char *package);
void streaming_take_screenshot (const char *name);
