<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/io/github/tracelathe/Tracelathe">
    <file>style.css</file>
    <file>tl-module-panel.ui</file>
    <file>tl-preferences.ui</file>
    <file>tl-window.ui</file>
  </gresource>
</gresources>
