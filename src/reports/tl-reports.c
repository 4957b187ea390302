#include "reports/tl-reports.h"

#include <glib/gi18n.h>

#include "base/text/tl-error.h"

static const TlReport *const reports[] = {
  &tl_events_report,
  &tl_threads_report,
  &tl_slices_report,
  &tl_timers_report,
  &tl_callers_report,
  &tl_callees_report,
  &tl_histogram_report,
  &tl_call_tree_report,
  &tl_stacks_report,
  &tl_frames_report,
  &tl_frame_stats_report,
  &tl_frame_histogram_report,
  &tl_worst_frames_report,
  &tl_frame_excess_report,
  &tl_marks_report,
  &tl_logs_report,
  &tl_log_categories_report,
  &tl_counters_report,
  &tl_file_ops_report,
  &tl_files_report,
  &tl_file_groups_report,
  &tl_file_map_report,
  &tl_file_sizes_report,
  &tl_file_latencies_report,
  &tl_findings_report,
  &tl_metadata_report,
  &tl_metadata_types_report,
  &tl_allocations_report,
  &tl_blocks_report,
  &tl_memory_graphs_report,
  &tl_profile_report,
  &tl_function_callers_report,
  &tl_function_callees_report,
  &tl_samples_report,
  &tl_activity_report,
  &tl_gpu_ops_report,
  &tl_kernels_report,
  &tl_gpu_usage_report,
  &tl_environment_report,
  &tl_modules_report,
  &tl_symbol_search_report,
  &tl_addresses_report,
  &tl_processes_report,
  &tl_recordings_report,
  &tl_timer_series_report,
  &tl_timers_per_frame_report,
  &tl_waits_report,
  &tl_counter_stats_report,
  &tl_metadata_tree_report,
  &tl_arguments_report,
  &tl_tasks_report,
  &tl_task_groups_report,
  &tl_critical_path_report,
  &tl_io_requests_report,
  &tl_io_groups_report,
  &tl_packages_report,
  &tl_load_requests_report,
  &tl_package_imports_report,
  &tl_screenshots_report,
  &tl_thread_times_report,
  &tl_wakers_report,
  &tl_gpu_operators_report,
  &tl_profile_events_report,
  &tl_instructions_report,
  NULL,
};

const TlReport *const *
tl_report_get_all (void)
{
  return reports;
}

const TlReport *
tl_report_find (const char *name, GError **error)
{
  const char *names[G_N_ELEMENTS (reports)] = { NULL };

  for (guint i = 0; reports[i] != NULL; i++)
    {
      if (g_str_equal (reports[i]->name, name))
        return reports[i];
      names[i] = reports[i]->name;
    }

  tl_error_set_unknown (error, _ ("report"), name, names);
  return NULL;
}
