// The page that `dzx edit` serves.

import { byId, element } from "dzx/dom.js";
import { commit, startActions } from "dzx/edit/actions.js";
import { closeChoices } from "dzx/edit/combobox.js";
import { explain } from "dzx/edit/field.js";
import { inspect } from "dzx/edit/inspect.js";
import { startKeeping } from "dzx/edit/keep.js";
import { startPalette } from "dzx/edit/palette.js";
import { server } from "dzx/edit/server.js";
import { inspectFloor } from "dzx/edit/surface.js";
import { startPolling } from "dzx/edit/sync.js";
import { addShortcuts } from "dzx/keys.js";
import { start } from "dzx/start.js";
import { state, watch } from "dzx/state.js";
import { threeView } from "dzx/three/view.js";
import { mapView } from "dzx/top/view.js";
import { addView, switchView } from "dzx/views.js";

byId("details").after(element("p", { id: "field-help", ariaLive: "polite" }));
byId("details").addEventListener("wheel", closeChoices, { passive: true });
watch(["selected", "pin"], () => state.selected.length === 0 && explain("", ""));
addView("map", "Map", mapView);
addView("3d", "3D", threeView);
addShortcuts({ does: "Change the view", shown: "V", keys: { v: () => switchView() } });
startActions();
startPalette();
startKeeping();
await start({ source: server, canEdit: true, commit, inspect, inspectFloor });
startPolling();
