/* PROFILER.DAT, which the sampling profiler of Symbian OS writes. */

#pragma once

#include "readers/tl-reader.h"

G_BEGIN_DECLS

extern const TlReader tl_symbian_reader;

G_END_DECLS
