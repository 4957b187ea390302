/* An analyzer turns the events of one subject into the model. Its state is a zeroed struct that begins
 * with a TlUtraceSession pointer, and is the first argument of all its functions. */

#pragma once

#include <glib/gi18n.h>

#include "readers/utrace/analyze/tl-utrace-session.h"

typedef struct
{
  const char *pattern; /* "Logger.Event", with wildcards; an analyzer's first match wins */
  void (*event) (gpointer state, const TlUtraceEvent *event);
  void (*leave) (gpointer state, const TlUtraceLeave *leave);
} TlUtraceRoute;

/* Only the size and the routes are required. */
typedef struct
{
  gsize state_size;
  const TlUtraceRoute *routes; /* ends with an empty one */
  void (*init) (gpointer state);
  void (*loss) (gpointer state, TlUtraceThread *thread);

  /* Writes out what was being held back: before each snapshot, and with @is_final at the end. */
  void (*flush) (gpointer state, gboolean is_final);
  void (*clear) (gpointer state);
} TlUtraceAnalyzer;

extern const TlUtraceAnalyzer tl_utrace_counters_analyzer;
extern const TlUtraceAnalyzer tl_utrace_cpu_analyzer;
extern const TlUtraceAnalyzer tl_utrace_files_analyzer;
extern const TlUtraceAnalyzer tl_utrace_frames_analyzer;
extern const TlUtraceAnalyzer tl_utrace_gpu_analyzer;
extern const TlUtraceAnalyzer tl_utrace_llm_analyzer;
extern const TlUtraceAnalyzer tl_utrace_logs_analyzer;
extern const TlUtraceAnalyzer tl_utrace_memory_analyzer;
extern const TlUtraceAnalyzer tl_utrace_metadata_analyzer;
extern const TlUtraceAnalyzer tl_utrace_modules_analyzer;
extern const TlUtraceAnalyzer tl_utrace_process_analyzer;
extern const TlUtraceAnalyzer tl_utrace_io_store_analyzer;
extern const TlUtraceAnalyzer tl_utrace_loading_analyzer;
extern const TlUtraceAnalyzer tl_utrace_platform_analyzer;
extern const TlUtraceAnalyzer tl_utrace_screenshots_analyzer;
extern const TlUtraceAnalyzer tl_utrace_tasks_analyzer;
