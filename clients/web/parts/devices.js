// The pool: each device's state and the memory that it keeps.

import { h } from "../core/dom.js";
import { counted, formatBytes } from "../core/format.js";
import { badge, card, pageUrl } from "./widgets.js";

function deviceRow(device) {
  const memory = `${formatBytes(device.resident_bytes)} resident of ${formatBytes(device.memory_bytes)}`;
  const share = device.resident_bytes / Math.max(device.memory_bytes, 1);

  return h(
    "li.device",
    { "data-key": device.id },
    h("div.device-name", h("strong", device.id), h("span.muted", { title: device.driver }, device.name)),
    device.workers_lost > 0 && h("span.muted", `${counted(device.workers_lost, "worker")} lost`),
    device.job && h("a", { href: pageUrl(`jobs/${device.job}`) }, "See its job"),
    h("span.progress", h("progress", { value: share, "aria-label": `Memory of ${device.id}` }), memory),
    badge(device.state),
  );
}

export const devicesCard = (devices) => card("Devices", null, h("ul.devices", devices.map(deviceRow)));
