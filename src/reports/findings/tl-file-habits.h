/* Finds the programs that sync or stat a great deal, over however many files and processes. */

#pragma once

#include "reports/findings/tl-occurrences.h"

G_BEGIN_DECLS

typedef struct _TlFileHabits TlFileHabits;

TlFileHabits *tl_file_habits_new (TlCallerFinder *callers);
void tl_file_habits_free (TlFileHabits *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TlFileHabits, tl_file_habits_free)

/* Takes each finished operation of the range. */
void tl_file_habits_judge (TlFileHabits *self, const TlFileStep *step);
void tl_file_habits_report (TlFileHabits *self);

G_END_DECLS
