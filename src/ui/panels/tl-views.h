/* The contents of the panels that are more than one table. Each puts its controls in @controls. */

#pragma once

#include <adwaita.h>

#include "ui/state/tl-selection.h"

G_BEGIN_DECLS

/* For the views of call paths, @report is the value of --source instead. */
typedef GtkWidget *TlViewFunc (TlSelection *selection, const char *report, GtkBox *controls);

TlViewFunc tl_allocations_view_new;
TlViewFunc tl_call_tree_view_new;
TlViewFunc tl_counters_view_new;
TlViewFunc tl_files_view_new;
TlViewFunc tl_findings_view_new;
TlViewFunc tl_flame_view_new;
TlViewFunc tl_frames_view_new;
TlViewFunc tl_gpu_operators_view_new;
TlViewFunc tl_instructions_view_new;
TlViewFunc tl_io_groups_view_new;
TlViewFunc tl_log_view_new;
TlViewFunc tl_marks_view_new;
TlViewFunc tl_metadata_view_new;
TlViewFunc tl_modules_view_new;
TlViewFunc tl_packages_view_new;
TlViewFunc tl_profile_view_new;
TlViewFunc tl_query_view_new;
TlViewFunc tl_summary_view_new;
TlViewFunc tl_task_groups_view_new;
TlViewFunc tl_timers_per_frame_view_new;
TlViewFunc tl_timers_view_new;

/* @report gives a call tree. @source may be NULL. */
GtkWidget *tl_flame_view_new_for (TlSelection *selection, const char *report, const char *source,
                                  GtkBox *controls);

/* The controls that all views of a tab share. */
GtkWidget *tl_lifetime_bar_new (TlSelection *selection);
GtkWidget *tl_sample_bar_new (TlSelection *selection);

G_END_DECLS
