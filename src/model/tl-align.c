#include "model/tl-align.h"

#include <glib/gi18n.h>

#define SECOND G_GINT64_CONSTANT (1000000000)

/* No machine runs for 31 years, so a time past the year 2001 is a date. */
#define EARLIEST_DATE (1000000000 * SECOND)

static const TlAnomaly no_shared_clock = { "not-aligned", TL_SEVERITY_ADVICE,
                                           N_ ("It shares no clock with the other recordings, so it is not "
                                               "aligned and starts when the first one does. Give it "
                                               "an offset") };
static const TlAnomaly months_apart = {
  "not-aligned", TL_SEVERITY_ADVICE,
  N_ ("It was recorded months from the other recordings, so it is not "
      "aligned and starts when the first one does. Give it an offset")
};
static const TlAnomaly no_overlap = { "no-overlap", TL_SEVERITY_ADVICE,
                                      N_ ("By its clock it does not overlap the first recording, so the two "
                                          "may be of different runs. An offset overrides the clock") };
static const TlAnomaly other_host = {
  "several-hosts", TL_SEVERITY_ADVICE,
  N_ ("It is from another host, so it is aligned only as well as the clocks of the two hosts agree")
};

static TlClockLink
get_link (const TlSource *source, TlClock clock)
{
  if (clock == TL_CLOCK_REALTIME && !source->clocks[clock].is_known && source->first >= EARLIEST_DATE)
    return (TlClockLink){ .is_known = TRUE };
  return source->clocks[clock];
}

static gboolean
are_from_different_hosts (const TlSource *a, const TlSource *b)
{
  return a->host != NULL && b->host != NULL && !g_str_equal (a->host, b->host);
}

/* Tries to place @source by a clock that it shares with @known, whose times are shifted by @known_shift. The
 * clocks that count from the boot come first, since nothing steps them. */
static gboolean
place_by_clock (const TlSource *source, const TlSource *known, gint64 known_shift, const TlSource *main,
                TlPlacement *placement)
{
  for (TlClock clock = TL_N_CLOCKS; clock-- > 0;)
    {
      TlClockLink own = get_link (source, clock), theirs = get_link (known, clock);
      __int128 shift = (__int128) own.offset - theirs.offset + known_shift;

      if (!own.is_known || !theirs.is_known
          || (clock != TL_CLOCK_REALTIME && are_from_different_hosts (source, known)))
        continue;
      if (ABS (source->origin + shift - main->origin) > TL_TIME_REACH / 4)
        {
          placement->warning = &months_apart;
          continue;
        }

      *placement =
          (TlPlacement){ .shift = (gint64) shift, .alignment = TL_ALIGNED_BY_CLOCK, .shared_clock = clock };
      if (source->last + shift < main->first || source->first + shift > main->last)
        placement->warning = &no_overlap;
      else if (are_from_different_hosts (source, known))
        placement->warning = &other_host;
      return TRUE;
    }
  return FALSE;
}

static const TlSource *
get_source (const TlAddition *addition)
{
  g_assert (addition->recording->sources.len == 1);
  return tl_snapshot_get_source (addition->recording, 0);
}

/* A recording that knows two clocks can link the others, so the search goes on until it places nothing. */
TlPlacement *
tl_align (const TlSource *main, const TlAddition *additions, guint n_additions)
{
  TlPlacement *placements = g_new (TlPlacement, n_additions);

  for (guint i = 0; i < n_additions; i++)
    {
      const TlSource *source = get_source (&additions[i]);

      placements[i] =
          (TlPlacement){ main->origin - source->origin, TL_NOT_ALIGNED, .warning = &no_shared_clock };
      if (additions[i].has_offset)
        placements[i] = (TlPlacement){ placements[i].shift + additions[i].offset, TL_ALIGNED_BY_USER };
      else
        place_by_clock (source, main, 0, main, &placements[i]);
    }

  for (gboolean has_placed = TRUE; has_placed;)
    {
      has_placed = FALSE;
      for (guint i = 0; i < n_additions; i++)
        for (guint known = 0; known < n_additions && placements[i].alignment == TL_NOT_ALIGNED; known++)
          if (placements[known].alignment != TL_NOT_ALIGNED)
            has_placed |= place_by_clock (get_source (&additions[i]), get_source (&additions[known]),
                                          placements[known].shift, main, &placements[i]);
    }
  return placements;
}
