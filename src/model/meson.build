model_deps = [base]

model_lib = static_library(
  'model',
  'tl-address-space.c',
  'tl-arguments.c',
  'tl-code.c',
  'tl-counter.c',
  'tl-enclosed.c',
  'tl-lane-leaf.c',
  'tl-lane.c',
  'tl-links.c',
  'tl-memory.c',
  'tl-metadata.c',
  'tl-samples.c',
  'tl-snapshot.c',
  'tl-stripes.c',
  'tl-subject.c',
  'tl-tables.c',
  'tl-trace.c',
  'tl-track.c',
  'tl-when.c',
  include_directories: source_root,
  dependencies: model_deps,
)

model = declare_dependency(link_with: model_lib, include_directories: source_root, dependencies: model_deps)
