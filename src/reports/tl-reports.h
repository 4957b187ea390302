/* The registry of reports. A new one is declared here, and listed in tl-reports.c. */

#pragma once

#include "query/tl-report.h"

/* Ends with NULL. */
const TlReport *const *tl_report_get_all (void);
const TlReport *tl_report_find (const char *name, GError **error);

extern const TlReport tl_activity_report;
extern const TlReport tl_addresses_report;
extern const TlReport tl_allocations_report;
extern const TlReport tl_arguments_report;
extern const TlReport tl_blocks_report;
extern const TlReport tl_call_tree_report;
extern const TlReport tl_callees_report;
extern const TlReport tl_callers_report;
extern const TlReport tl_counter_stats_report;
extern const TlReport tl_counters_report;
extern const TlReport tl_critical_path_report;
extern const TlReport tl_environment_report;
extern const TlReport tl_events_report;
extern const TlReport tl_file_groups_report;
extern const TlReport tl_file_latencies_report;
extern const TlReport tl_file_map_report;
extern const TlReport tl_file_ops_report;
extern const TlReport tl_file_sizes_report;
extern const TlReport tl_files_report;
extern const TlReport tl_findings_report;
extern const TlReport tl_frame_excess_report;
extern const TlReport tl_frame_histogram_report;
extern const TlReport tl_frame_stats_report;
extern const TlReport tl_frames_report;
extern const TlReport tl_function_callees_report;
extern const TlReport tl_function_callers_report;
extern const TlReport tl_gpu_operators_report;
extern const TlReport tl_gpu_ops_report;
extern const TlReport tl_gpu_usage_report;
extern const TlReport tl_histogram_report;
extern const TlReport tl_instructions_report;
extern const TlReport tl_io_groups_report;
extern const TlReport tl_io_requests_report;
extern const TlReport tl_kernels_report;
extern const TlReport tl_load_requests_report;
extern const TlReport tl_log_categories_report;
extern const TlReport tl_logs_report;
extern const TlReport tl_marks_report;
extern const TlReport tl_memory_graphs_report;
extern const TlReport tl_metadata_report;
extern const TlReport tl_metadata_tree_report;
extern const TlReport tl_metadata_types_report;
extern const TlReport tl_modules_report;
extern const TlReport tl_package_imports_report;
extern const TlReport tl_packages_report;
extern const TlReport tl_processes_report;
extern const TlReport tl_profile_events_report;
extern const TlReport tl_profile_report;
extern const TlReport tl_recordings_report;
extern const TlReport tl_samples_report;
extern const TlReport tl_screenshots_report;
extern const TlReport tl_slices_report;
extern const TlReport tl_stacks_report;
extern const TlReport tl_symbol_search_report;
extern const TlReport tl_task_groups_report;
extern const TlReport tl_tasks_report;
extern const TlReport tl_thread_times_report;
extern const TlReport tl_threads_report;
extern const TlReport tl_timer_series_report;
extern const TlReport tl_timers_per_frame_report;
extern const TlReport tl_timers_report;
extern const TlReport tl_waits_report;
extern const TlReport tl_wakers_report;
extern const TlReport tl_worst_frames_report;

/* Whether the call tree that @query asks for is one of samples. */
gboolean tl_call_tree_has_samples (const TlSnapshot *snapshot, const TlQuery *query);
