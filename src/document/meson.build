document_deps = [compare, export, inspect, readers, symbols]

document_lib = static_library(
  'document',
  'tl-document.c',
  'tl-jobs.c',
  'tl-listener.c',
  'tl-loader.c',
  'tl-program-recorder.c',
  'tl-program.c',
  'tl-recorder.c',
  'tl-session.c',
  'tl-settings.c',
  'tl-source-file.c',
  'tl-symbolize.c',
  'tl-trace-list.c',
  'tl-trend.c',
  include_directories: source_root,
  dependencies: document_deps,
)

document = declare_dependency(link_with: document_lib, include_directories: source_root, dependencies: document_deps)
