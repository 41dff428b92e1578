// Line icons on a grid of 16.

const PATHS = {
  add: "M8 3v10M3 8h10",
  attach: "M8 10.5v-8M5 5.5l3-3 3 3M2.5 11v2.5h11V11",
  cancel: "M4 4l8 8M12 4l-8 8",
  compare: "M2.5 3h4.5v10H2.5zM9 3h4.5v10H9z",
  copy: "M5.5 5.5h8v8h-8zM10.5 5.5v-3h-8v8h3",
  delete: "M2.5 4.5h11M6 4.5v-2h4v2M4 4.5l.6 9h6.8l.6-9",
  download: "M8 2.5v8M5 7.5l3 3 3-3M2.5 11v2.5h11V11",
  edit: "M2.5 13.5l.7-3.2 7.6-7.6 2.5 2.5-7.6 7.6z",
  newer: "M10 3.5L5.5 8l4.5 4.5",
  older: "M6 3.5L10.5 8 6 12.5",
  pause: "M5.5 3v10M10.5 3v10",
  play: "M4.5 2.8v10.4L13 8z",
  theme: "M8 2a6 6 0 100 12A6 6 0 008 2zM8 2v12M8 5h5M8 8h6M8 11h5",
  warning: "M8 2.2l6.3 11.3H1.7zM8 6.5v3M8 11.4v.2",
};

export function icon(name) {
  const namespace = "http://www.w3.org/2000/svg";
  const svg = document.createElementNS(namespace, "svg");

  svg.setAttribute("class", "icon");
  svg.setAttribute("viewBox", "0 0 16 16");
  svg.setAttribute("aria-hidden", "true");
  svg.appendChild(document.createElementNS(namespace, "path")).setAttribute("d", PATHS[name]);
  return svg;
}
