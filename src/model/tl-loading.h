/* The loading of an engine's asset packages: who asked for each, what it imports, and the steps that loaded
 * it. */

#pragma once

#include "model/tl-subject.h"

G_BEGIN_DECLS

/* One load of a package. Row 0 is no package. */
typedef struct
{
  const char *name; /* NULL until its summary has been read */
  TlTime start;     /* of its first step, or TL_TIME_OPEN */
  guint64 header_size;
  guint32 importer; /* the first package that imports it, or 0 */
  guint32 request;  /* the first that it was loaded for, or 0 */
} TlPackage;

typedef struct
{
  guint32 importer;
  guint32 imported;
} TlPackageImport;

/* Row 0 is no request. */
typedef struct
{
  TlTime start;
  TlTime end; /* or TL_TIME_OPEN */
  const char *group;
  guint64 id; /* 0 for a synchronous load */
  guint32 thread;
  guint32 package;    /* the first that joined it, or 0 */
  gboolean is_nested; /* it is synchronous, and inside another such load */
} TlLoadRequest;

typedef enum
{
  TL_LOAD_SUMMARY,
  TL_LOAD_CREATE,
  TL_LOAD_SERIALIZE,
  TL_LOAD_POST_LOAD,
} TlLoadStepKind;

/* By TlLoadStepKind. */
extern const char *const tl_load_step_names[];

/* Work on a package's summary, or on one of its exports. */
typedef struct
{
  TlTime start;
  TlLateTime end;
  gint64 self_time; /* these two are valid once `end` is set */
  TlName class;
  guint32 package;
  guint64 size; /* that is serialized */
  guint32 thread;
  guint32 kind; /* a TlLoadStepKind */
} TlLoadStep;

extern const TlTrackType tl_load_step_track_type;
extern const TlTrackType tl_load_request_track_type;

static inline const TlPackage *
tl_snapshot_get_package (const TlSnapshot *snapshot, guint32 row)
{
  return tl_rows_get (snapshot->packages, TlPackage, row);
}

static inline const TlLoadRequest *
tl_snapshot_get_load_request (const TlSnapshot *snapshot, guint32 row)
{
  return tl_rows_get (snapshot->load_requests, TlLoadRequest, row);
}

static inline const TlLoadStep *
tl_snapshot_get_load_step (const TlSnapshot *snapshot, guint32 row)
{
  return tl_rows_get (snapshot->load_steps, TlLoadStep, row);
}

static inline gboolean
tl_load_step_has_ended (const TlLoadStep *step, const TlSnapshot *snapshot)
{
  return tl_snapshot_get_late_time (snapshot, &step->end) != TL_TIME_OPEN;
}

TlInstance tl_instance_for_load_step (const TlSnapshot *snapshot, guint32 row);
TlInstance tl_instance_for_load_request (const TlSnapshot *snapshot, guint32 row);

/* The first step of a package, or nothing. */
TlSubject tl_subject_for_package (const TlSnapshot *snapshot, guint32 package);

G_END_DECLS
