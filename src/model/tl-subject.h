/* What a table row stands for, or a user has selected. It stays valid in later snapshots. */

#pragma once

#include "model/tl-code.h"
#include "model/tl-frames.h"

typedef enum
{
  TL_SUBJECT_NONE,
  TL_SUBJECT_SLICE, /* on any kind of track, so also a frame or a file operation */
  TL_SUBJECT_THREAD,
  TL_SUBJECT_PROCESS,
  TL_SUBJECT_MARK,
  TL_SUBJECT_LOG,
  TL_SUBJECT_COUNTER_VALUE,
  TL_SUBJECT_BLOCK,
  TL_SUBJECT_METADATA,
  TL_SUBJECT_MODULE,
  TL_SUBJECT_ADDRESS,
  TL_SUBJECT_CHANGE, /* an item of a comparison, which has a subject in each trace */
} TlSubjectKind;

typedef struct
{
  TlSubjectKind kind;
  guint32 id;    /* the row; for a slice, its ordinal in the lane */
  guint32 track; /* for a counter's value, the counter's name; for an address, the depth of one frame */
  guint32 lane;
  gboolean is_longest; /* it was picked to stand for many */
} TlSubject;

#define TL_NO_SUBJECT ((TlSubject){ TL_SUBJECT_NONE })

static inline gboolean
tl_subject_equal (TlSubject a, TlSubject b)
{
  return a.kind == b.kind && a.id == b.id && a.track == b.track && a.lane == b.lane;
}

static inline TlInstance
tl_instance_of (const TlSlice *slice, guint track)
{
  return (TlInstance){ slice->start, tl_slice_get_item (slice), track };
}

TlInstance tl_instance_for_file_op (const TlSnapshot *snapshot, guint32 row);

/* The innermost scope that a thread is in at @time. Its track is TL_NO_TRACK if there is none. */
TlInstance tl_instance_for_scope_at (const TlSnapshot *snapshot, guint32 thread, TlTime time);

/* The whole name of a slice on any kind of track. */
char *tl_instance_dup_name (TlInstance instance, const TlSnapshot *snapshot);

/* Each returns TL_NO_SUBJECT if no track holds it. */
TlSubject tl_subject_for_instance (const TlSnapshot *snapshot, TlInstance instance);
TlSubject tl_subject_for_longest (const TlSnapshot *snapshot, TlInstance instance);
TlSubject tl_subject_for_frame (const TlSnapshot *snapshot, TlFrameKind kind, guint32 index);
TlSubject tl_subject_for_sample (const TlSnapshot *snapshot, guint32 row);
TlSubject tl_subject_for_file_op (const TlSnapshot *snapshot, guint32 row);

TlSlice tl_subject_get_slice (TlSubject subject, const TlSnapshot *snapshot);
guint32 tl_subject_get_item (TlSubject subject, const TlSnapshot *snapshot);
const TlCounterView *tl_subject_get_counter (TlSubject subject, const TlSnapshot *snapshot);

/* Whether the subject is a slice on a track of this type. */
static inline gboolean
tl_subject_is_on (TlSubject subject, const TlSnapshot *snapshot, const TlTrackType *type)
{
  return subject.kind == TL_SUBJECT_SLICE && tl_snapshot_get_track (snapshot, subject.track)->type == type;
}

static inline gboolean
tl_subject_is_sample (TlSubject subject, const TlSnapshot *snapshot)
{
  return subject.kind == TL_SUBJECT_SLICE
         && tl_snapshot_get_track (snapshot, subject.track)->type->items == &tl_samples_table;
}

/* Whether the subject is a frame. @kind may be NULL. */
static inline gboolean
tl_subject_is_frame (TlSubject subject, const TlSnapshot *snapshot, TlFrameKind *kind)
{
  return subject.kind == TL_SUBJECT_SLICE
         && tl_track_view_has_frames (tl_snapshot_get_track (snapshot, subject.track),
                                      kind != NULL ? kind : &(TlFrameKind){ 0 });
}

/* The name that a scope or a region shares with its other instances, or a file operation's path, or NULL. */
const char *tl_subject_get_shared_name (TlSubject subject, const TlSnapshot *snapshot);

/* The frame that an address stands for, or a sample's outermost at its own address. NULL without symbols. */
const TlSourceFrame *tl_subject_get_frame (TlSubject subject, const TlSnapshot *snapshot);
/* When the subject happened. Returns FALSE for one that has no time. */
gboolean tl_subject_get_span (TlSubject subject, const TlSnapshot *snapshot, TlRange *span);
