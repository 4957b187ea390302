/* The time that a question is about: a range, or only some spans within one, such as its frames. */

#pragma once

#include "model/tl-time.h"

G_BEGIN_DECLS

typedef struct
{
  TlRange range;
  gint64 before; /* the length of all earlier spans */
} TlWhenSpan;

/* With only `range` set, it is the whole of that range. */
typedef struct
{
  TlRange range;
  GArray *spans; /* of TlWhenSpan, in order; NULL if there are no gaps */
} TlWhen;

/* Starts with no time at all. */
TlWhen tl_when_make_empty (void);
/* Leaves out the part of @span that is before the end of the last one. */
void tl_when_add (TlWhen *self, TlRange span);
/* Keeps only the time that @other has too. @other must have spans. */
void tl_when_intersect (TlWhen *self, const TlWhen *other);
void tl_when_clear (TlWhen *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (TlWhen, tl_when_clear)

/* How much of [@start, @end) lies in the spans. */
gint64 tl_when_clip_to_spans (const TlWhen *self, TlTime start, TlTime end);

static inline gint64
tl_when_clip (const TlWhen *self, TlTime start, TlTime end)
{
  return G_LIKELY (self->spans == NULL) ? tl_range_clip (self->range, start, end)
                                        : tl_when_clip_to_spans (self, start, end);
}

static inline gboolean
tl_when_contains (const TlWhen *self, TlTime time)
{
  return tl_range_contains (self->range, time)
         && (G_LIKELY (self->spans == NULL) || tl_when_clip_to_spans (self, time, time + 1) > 0);
}

static inline gboolean
tl_when_overlaps (const TlWhen *self, TlTime start, TlTime end)
{
  return tl_range_overlaps (self->range, start, end)
         && (G_LIKELY (self->spans == NULL) || tl_when_clip_to_spans (self, start, MAX (end, start + 1)) > 0);
}

G_END_DECLS
