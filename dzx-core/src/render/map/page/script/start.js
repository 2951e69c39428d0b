// Starts the parts that the written page and the editor share.

import { startKeys } from "dzx/keys.js";
import { startNavigation } from "dzx/navigate.js";
import { startChoices } from "dzx/panel/choices.js";
import { startInspector } from "dzx/panel/inspector.js";
import { startLegend } from "dzx/panel/legend.js";
import { startSidebar } from "dzx/panel/sidebar.js";
import { startViews } from "dzx/views.js";

/** @param {Mode} mode */
export function start(mode) {
  startViews(mode);
  startChoices();
  startLegend();
  startSidebar(mode.source);
  startInspector(mode);
  startKeys(mode);
  return startNavigation(mode.source);
}
