#pragma once

#include <adwaita.h>

G_BEGIN_DECLS

GApplication *tl_application_new (GApplicationFlags flags);

G_END_DECLS
