#include "ui/panels/tl-summary-lead.h"

#include <glib/gi18n.h>

#include "base/text/tl-names.h"
#include "base/text/tl-text.h"
#include "base/text/tl-units.h"
#include "document/tl-settings.h"
#include "model/tl-frames.h"
#include "model/tl-waits.h"
#include "ui/state/tl-live-report.h"
#include "ui/widgets/tl-widgets.h"

#define LONGEST_NAME 100

static char *
dup_text (const TlTable *table, guint32 index, const char *column)
{
  g_autofree char *whole = tl_table_dup_text (table, index, tl_schema_find_column (table->schema, column));
  g_autofree char *brief = tl_name_shorten (whole);

  return tl_text_dup_excerpt (brief, LONGEST_NAME);
}

gboolean
tl_timer_row_is_work (const TlTable *table, guint32 index)
{
  g_autofree char *name = dup_text (table, index, "name");
  g_autofree char *category = dup_text (table, index, "category");

  /* A region is a phase of the run, and so are PyTorch's spans. */
  return !tl_name_is_wait (name)
         && !g_strv_contains ((const char *[]){ "region", "Trace", "gpu_user_annotation", NULL }, category);
}

static char *
describe_frames (const TlTable *table)
{
  gint64 budget = tl_settings_get_frame_budget ();
  guint n_frames = tl_table_get_n_rows (table), n_late = 0;
  g_autofree char *count = tl_format_count (n_frames);
  g_autofree char *median = dup_text (table, n_frames / 2, "duration_ns");
  g_autofree char *longest = dup_text (table, 0, "duration_ns");
  g_autofree char *index = dup_text (table, 0, "index");

  while (n_late < n_frames
         && tl_frame_misses (tl_table_get_number (table, n_late, "duration_ns").integer, budget))
    n_late++;

  if (n_late == 0)
    return g_strdup_printf (
        _ ("Every frame of play holds %.3g fps. The median is %s, and the longest is %s."),
        1e9 / (double) budget, median, longest);

  return g_strdup_printf (
      ngettext (
          "%u of %s frames of play misses %.3g fps. The median is %s, and frame %s is the worst, at %s.",
          "%u of %s frames of play miss %.3g fps. The median is %s, and frame %s is the worst, at %s.",
          n_late),
      n_late, count, 1e9 / (double) budget, median, index, longest);
}

static double
get_share (const TlTable *usage, guint32 index, const char *column)
{
  return 100 * tl_cell_to_double (tl_table_get_number (usage, index, column))
         / MAX (tl_cell_to_double (tl_table_get_number (usage, index, "span_ns")), 1);
}

static char *
describe_gpus (const TlTable *table)
{
  guint n_gpus = tl_table_get_n_rows (table);
  g_autofree char *span = dup_text (table, 0, "span_ns");
  double lowest = 100, highest = 0, most_communication = 0;

  for (guint32 i = 0; i < n_gpus; i++)
    {
      most_communication = MAX (most_communication, get_share (table, i, "communication_ns"));
      lowest = MIN (lowest, tl_cell_to_double (tl_table_get_number (table, i, "busy_percent")));
      highest = MAX (highest, tl_cell_to_double (tl_table_get_number (table, i, "busy_percent")));
    }

  if (n_gpus == 1 && tl_table_get_number (table, 0, "communication_ns").integer > 0)
    return g_strdup_printf (_ ("The GPU is busy for %.1f%% of %s, but computes for only %.1f%%. It "
                               "communicates for %.1f%%, and does both at once for %.1f%%."),
                            highest, span, get_share (table, 0, "compute_ns"),
                            get_share (table, 0, "communication_ns"), get_share (table, 0, "overlap_ns"));
  if (most_communication > 0)
    return g_strdup_printf (
        _ ("The %u GPUs are busy for %.1f%% to %.1f%% of their time, and communicate for up to %.1f%%."),
        n_gpus, lowest, highest, most_communication);

  return n_gpus == 1 ? g_strdup_printf (
             _ ("The GPU is busy for %.1f%% of the %s from its first operation to its last."), highest, span)
                     : g_strdup_printf (_ ("The %u GPUs are busy for %.1f%% to %.1f%% of the time from their "
                                           "first operation to their last."),
                                        n_gpus, lowest, highest);
}

static char *
describe_profile (const TlTable *table)
{
  g_autofree char *name = dup_text (table, 0, "name");
  g_autofree char *share = dup_text (table, 0, "percent");

  return *name == '['
             ? g_strdup_printf (_ ("%s of the samples are in code without names. The Modules tab says why."),
                                share)
             : g_strdup_printf (_ ("%s is the hottest function, with %s of the samples."), name, share);
}

static char *
describe_files (const TlTable *table)
{
  return g_strdup (table->remark);
}

static gboolean
has_urgent_finding (const TlTable *table)
{
  return tl_table_get_n_rows (table) > 0 && !tl_table_get_number (table, 0, "minor").natural;
}

static char *
describe_timers (const TlTable *table)
{
  for (guint32 i = 0; i < tl_table_get_n_rows (table); i++)
    if (tl_timer_row_is_work (table, i))
      {
        g_autofree char *name = dup_text (table, i, "name");
        g_autofree char *time = dup_text (table, i, "self_ns");

        return g_strdup_printf (_ ("%s has the most self time: %s."), name, time);
      }

  return NULL;
}

/* The first of these that has something to say leads. */
static const struct
{
  const char *report;
  const char *sort;
  char *(*describe) (const TlTable *table);
} leads[] = {
  { "frames", "duration_ns", describe_frames }, { "gpu-usage", NULL, describe_gpus },
  { "findings", NULL, describe_files },         { "profile", NULL, describe_profile },
  { "timers", "self_ns", describe_timers },
};

static void
update (GtkLabel *self)
{
  TlLiveReport *frames = g_object_get_data (G_OBJECT (self), "frames");
  const char *kind =
      tl_snapshot_get_main_frame_kind (tl_selection_get_snapshot (tl_live_report_get_selection (frames)))
              == TL_FRAME_GAME
          ? "game"
          : "rendering";
  g_autofree char *text = NULL, *on_files = NULL, *both = NULL;

  if (g_strcmp0 (tl_live_report_get_arrangement (frames)->filter, kind) != 0)
    {
      tl_live_report_set_filter (frames, kind);
      tl_live_report_forget (frames);
    }

  for (gsize i = 0; i < G_N_ELEMENTS (leads) && text == NULL; i++)
    {
      TlLiveReport *live = g_object_get_data (G_OBJECT (self), leads[i].report);
      const TlTable *table = tl_live_report_get_table (live);

      /* A lesser sentence must not flash up while a better one is on its way. */
      if (table == NULL && tl_live_report_get_error (live) == NULL)
        return;
      if (table != NULL && (tl_table_get_n_rows (table) > 0 || leads[i].describe == describe_files))
        text = leads[i].describe (table);
      /* That files are not the problem leaves open what is. */
      if (text != NULL && leads[i].describe == describe_files && !has_urgent_finding (table))
        on_files = g_steal_pointer (&text);
    }

  both = on_files != NULL ? g_strjoin (" ", on_files, text, NULL) : g_strdup (text);
  gtk_label_set_text (self, both != NULL ? both : "");
}

GtkWidget *
tl_summary_lead_new (TlSelection *selection)
{
  GtkWidget *self = tl_label_new (NULL, "lead");

  for (gsize i = 0; i < G_N_ELEMENTS (leads); i++)
    {
      TlLiveReport *live = tl_live_report_attach (self, selection, leads[i].report, G_CALLBACK (update));

      if (leads[i].sort != NULL)
        tl_live_report_set_sort (
            live, tl_schema_find_column (&tl_live_report_get_report (live)->schema, leads[i].sort), TRUE);
      if (leads[i].describe == describe_timers)
        tl_live_report_set_option (live, TL_OPTION_ON, "cpu");
      if (leads[i].describe == describe_frames)
        tl_live_report_set_option (live, TL_OPTION_PHASE, "play");
    }

  g_signal_connect_object (tl_settings_get (), "changed::" TL_KEY_TARGET_FRAME_RATE, G_CALLBACK (update),
                           self, G_CONNECT_SWAPPED);
  update (GTK_LABEL (self));
  return self;
}
