<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/io/github/tracelathe/Tracelathe">
    <file alias="icons/scalable/apps/io.github.tracelathe.Tracelathe.svg">../data/icons/io.github.tracelathe.Tracelathe.svg</file>
    <file alias="icons/scalable/actions/tl-graph-symbolic.svg">tl-graph-symbolic.svg</file>
    <file>menus.ui</file>
    <file>shortcuts.ui</file>
    <file>style.css</file>
    <file>tl-listen-dialog.ui</file>
    <file>tl-output-pane.ui</file>
    <file>tl-preferences.ui</file>
    <file>tl-program-dialog.ui</file>
    <file>tl-save-dialog.ui</file>
    <file>tl-search-bar.ui</file>
    <file>tl-instructions-view.ui</file>
    <file>tl-side-pane.ui</file>
    <file>tl-source-pane.ui</file>
    <file>tl-sources-dialog.ui</file>
    <file>tl-summary.ui</file>
    <file>tl-timeline-area.ui</file>
    <file>tl-trend-window.ui</file>
    <file>tl-welcome.ui</file>
    <file>tl-window.ui</file>
  </gresource>
</gresources>
