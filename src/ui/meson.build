ui_deps = [document, gtksourceview, libadwaita]

ui_lib = static_library(
  'ui',
  'timeline/tl-painter.c',
  'timeline/tl-scene.c',
  'timeline/tl-timeline.c',
  'tl-application.c',
  'tl-details-pane.c',
  'tl-module-panel.c',
  'tl-panels.c',
  'tl-path-list.c',
  'tl-preferences.c',
  'tl-report-view.c',
  'tl-selection.c',
  'tl-source-window.c',
  'tl-table-model.c',
  'tl-widgets.c',
  'tl-window.c',
  include_directories: source_root,
  dependencies: ui_deps,
)

ui_main = files('main.c')

ui = declare_dependency(link_with: ui_lib, sources: resources, include_directories: source_root, dependencies: ui_deps)
