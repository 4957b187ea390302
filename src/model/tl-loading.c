#include "model/tl-loading.h"

#include <glib/gi18n.h>

static const TlFieldInfo package_fields[] = {
  TL_FIELD (TlPackage, name, TL_TYPE_STRING),
  TL_FIELD (TlPackage, start, TL_TYPE_TIME),
  TL_FIELD (TlPackage, header_size, TL_TYPE_BYTES),
  TL_FIELD (TlPackage, importer, TL_TYPE_ROW, &tl_packages_table),
  TL_FIELD (TlPackage, request, TL_TYPE_ROW, &tl_load_requests_table),
  { NULL },
};

static const TlFieldInfo import_fields[] = {
  TL_FIELD (TlPackageImport, importer, TL_TYPE_ROW, &tl_packages_table),
  TL_FIELD (TlPackageImport, imported, TL_TYPE_ROW, &tl_packages_table),
  { NULL },
};

static const TlFieldInfo request_fields[] = {
  TL_FIELD (TlLoadRequest, start, TL_TYPE_TIME),
  TL_FIELD (TlLoadRequest, end, TL_TYPE_TIME),
  TL_FIELD (TlLoadRequest, group, TL_TYPE_STRING),
  TL_FIELD (TlLoadRequest, id, TL_TYPE_NUMBER),
  TL_FIELD (TlLoadRequest, thread, TL_TYPE_ROW, &tl_threads_table),
  TL_FIELD (TlLoadRequest, package, TL_TYPE_ROW, &tl_packages_table),
  TL_FIELD (TlLoadRequest, is_nested, TL_TYPE_BOOLEAN),
  { NULL },
};

static const TlFieldInfo step_fields[] = {
  TL_FIELD (TlLoadStep, start, TL_TYPE_TIME),
  TL_FIELD (TlLoadStep, end, TL_TYPE_LATE_TIME),
  TL_FIELD (TlLoadStep, self_time, TL_TYPE_NUMBER),
  TL_FIELD (TlLoadStep, class, TL_TYPE_ROW, &tl_names_table),
  TL_FIELD (TlLoadStep, package, TL_TYPE_ROW, &tl_packages_table),
  TL_FIELD (TlLoadStep, size, TL_TYPE_BYTES),
  TL_FIELD (TlLoadStep, thread, TL_TYPE_ROW, &tl_threads_table),
  TL_FIELD (TlLoadStep, kind, TL_TYPE_NUMBER),
  { NULL },
};

const TlTableInfo tl_packages_table = { TL_TABLE (packages, TlPackage), package_fields, .has_none_row = TRUE,
                                        .is_edited = TRUE };
const TlTableInfo tl_package_imports_table = { TL_TABLE (package_imports, TlPackageImport), import_fields };
const TlTableInfo tl_load_requests_table = { TL_TABLE (load_requests, TlLoadRequest), request_fields,
                                             .has_none_row = TRUE, .is_edited = TRUE };
const TlTableInfo tl_load_steps_table = { TL_TABLE (load_steps, TlLoadStep), step_fields };

const char *const tl_load_step_names[] = { "summary", "create", "serialize", "post-load" };

static TlSliceLook
get_step_look (const TlSnapshot *snapshot, guint32 row)
{
  return (TlSliceLook){
    tl_snapshot_get_package (snapshot, tl_snapshot_get_load_step (snapshot, row)->package)->name
  };
}

static char *
dup_step_name (const TlSnapshot *snapshot, guint32 row)
{
  static const char *const titles[] = { N_ ("Read Summary"), N_ ("Create"), N_ ("Serialize"),
                                        N_ ("Post-Load") };

  return g_strjoin (" ", _ (titles[tl_snapshot_get_load_step (snapshot, row)->kind]),
                    get_step_look (snapshot, row).shared_name, NULL);
}

static TlSliceLook
get_request_look (const TlSnapshot *snapshot, guint32 row)
{
  return (TlSliceLook){
    tl_snapshot_get_package (snapshot, tl_snapshot_get_load_request (snapshot, row)->package)->name
  };
}

static char *
dup_request_name (const TlSnapshot *snapshot, guint32 row)
{
  const char *package = get_request_look (snapshot, row).shared_name;

  return g_strjoin (
      " ", tl_snapshot_get_load_request (snapshot, row)->id == 0 ? _ ("Load Synchronously") : _ ("Load"),
      package, NULL);
}

const TlTrackType tl_load_step_track_type = { N_ ("Asset Loading"),      N_ ("Loading step"),
                                              TL_LAYOUT_NESTED,          &tl_load_steps_table,
                                              .dup_name = dup_step_name, .get_look = get_step_look };
const TlTrackType tl_load_request_track_type = {
  N_ ("Load Requests"),    N_ ("Load request"),          TL_LAYOUT_PACKED,
  &tl_load_requests_table, .dup_name = dup_request_name, .get_look = get_request_look
};

TlInstance
tl_instance_for_load_step (const TlSnapshot *snapshot, guint32 row)
{
  const TlLoadStep *step = tl_snapshot_get_load_step (snapshot, row);

  return (TlInstance){ step->start, row, snapshot->thread_tracks[step->thread].loading };
}

TlInstance
tl_instance_for_load_request (const TlSnapshot *snapshot, guint32 row)
{
  const TlLoadRequest *request = tl_snapshot_get_load_request (snapshot, row);

  return (
      TlInstance){ request->start, row,
                   tl_snapshot_find_source_track (snapshot, &tl_load_request_track_type, request->thread) };
}

TlSubject
tl_subject_for_package (const TlSnapshot *snapshot, guint32 package)
{
  TlTime start = tl_snapshot_get_package (snapshot, package)->start;

  for (guint32 thread = 0; package != 0 && start != TL_TIME_OPEN && thread < snapshot->threads.len; thread++)
    {
      guint32 index = snapshot->thread_tracks[thread].loading;

      for (guint32 lane = 0; index != TL_NO_TRACK && lane < tl_snapshot_get_track (snapshot, index)->n_lanes;
           lane++)
        {
          const TlLaneView *view = &tl_snapshot_get_track (snapshot, index)->lanes[lane];
          TlLaneIter iter;

          for (tl_lane_iter_init (&iter, view, tl_lane_view_seek (view, start));
               tl_lane_iter_get (&iter)->start <= start; tl_lane_iter_advance (&iter))
            if (tl_snapshot_get_load_step (snapshot, tl_slice_get_item (tl_lane_iter_get (&iter)))->package
                == package)
              return (TlSubject){ TL_SUBJECT_SLICE, iter.ordinal, index, lane };
        }
    }

  return TL_NO_SUBJECT;
}
