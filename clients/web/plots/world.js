// Agents where they are, a moment at a time: cells if they lie on a grid, and dots if not. Every row is drawn.

import { counted, formatNumber, humanize } from "../core/format.js";
import { color } from "../core/theme.js";
import { MOST_KINDS, cssColor, kindPalette, plainPalette, rampPalette } from "./palettes.js";
import { cellPixels, frameFor, pictureOf } from "./picture.js";
import { isRising } from "./scatter.js";
import { MOST_POINTS } from "./series.js";

const MOST_SIDE = 4096;
const MOST_PROPORTION = 20;
const LEAST_PIXELS = 40; // so that a ring road one cell wide can be seen
const NO_COLUMN = Symbol("no column");

async function placeColumns({ chart, series }) {
  const numeric = await series.numericColumns();
  return chart.places.find((pair) => pair.every((name) => numeric.includes(name)));
}

/** Where x rises from the first row to the last, y is a curve over it, which wants axes. */
export async function isWorld(subject) {
  const { series } = subject;
  const [x] = (series.rows > 1 && (await placeColumns(subject))) || [];
  return Boolean(x) && !isRising((await series.read([x], null, { points: MOST_POINTS }))[x]);
}

/** The column of moments and its values. One row a moment is a path, which is drawn whole. */
async function momentsOf({ chart, series }) {
  const [frame] = series.having(chart.frame);
  if (!frame) return null;

  const first = (await series.firstRows())[frame];
  const isLongPath = series.rows > MOST_SIDE && new Set(first).size === first.length;
  const values = isLongPath ? [] : await series.distinct(frame);
  return values.length > 0 && values.length < series.rows ? { frame, values } : null;
}

/** {step, size} if every value lies at a whole number of steps. Otherwise null. */
function latticeOf(distinct, { low, high }, step) {
  const size = Math.round((high - low) / step) + 1;
  const isOn = (value) => Math.abs((value - low) / step - Math.round((value - low) / step)) < 1e-3;
  return size <= MOST_SIDE && distinct.every(isOn) ? { step, size } : null;
}

/** A lattice across and one up, if the places are evenly spaced and mostly taken, or are whole numbers. Or null. */
function gridOf({ xs, ys, across, up }) {
  const axes = [
    [xs, across],
    [ys, up],
  ].map(([values, range]) => ({ distinct: [...new Set(values)].filter((value) => value !== null), range }));
  const even = axes.map(({ distinct, range }) =>
    latticeOf(distinct, range, (range.high - range.low) / (distinct.length - 1)),
  );
  if (even.every(Boolean) && 0.9 * even[0].size * even[1].size <= xs.length) return even;

  const whole = axes.map(({ distinct, range }) => distinct.every(Number.isInteger) && latticeOf(distinct, range, 1));
  return whole.every(Boolean) ? whole : null;
}

/** A column of names if there is one, and on a grid any other. */
async function chooseColor(plot, { chart, series }, taken, isGrid) {
  const numeric = await series.numericColumns();
  const others = series.columns.filter((name) => !taken.includes(name) && name !== "id");
  const first = await series.firstRows();
  const isKind = (name) => !numeric.includes(name) && new Set(first[name]).size <= MOST_KINDS;
  const kinds = [...series.having(chart.color), ...others.filter(isKind)];
  const usual = kinds[0] ?? (isGrid ? others.find((name) => numeric.includes(name)) : undefined) ?? NO_COLUMN;
  const name = (column) => (column === NO_COLUMN ? (isGrid ? "Count" : "Nothing") : humanize(column));

  return plot.choose("Colour by", [...others, NO_COLUMN], { usual, name });
}

/** Gives a function, since colours follow the theme. It is of the whole series, so that moments compare. */
async function paletteFor({ chart, series }, column, isShade) {
  if (column === NO_COLUMN) return plainPalette;

  if ((await series.numericColumns()).includes(column)) {
    const range = await series.extent(column);
    const isCode =
      chart.color.includes(column) &&
      range.high - range.low < MOST_KINDS &&
      (await series.firstRows())[column].every(Number.isInteger);
    if (!isCode) return () => rampPalette(humanize(column), range, { isShade });
  }
  const values = (await series.distinct(column)).toSorted();
  return () => kindPalette(values);
}

function cellsOf({ xs, ys, across, up }, [columns, rows]) {
  const place = (value, { low }, { step }) => Math.round((value - low) / step);
  return xs.map((x, row) =>
    x === null || ys[row] === null
      ? null
      : (rows.size - 1 - place(ys[row], up, rows)) * columns.size + place(x, across, columns),
  );
}

function gridDesign(cells, values, [columns, rows], palette) {
  const pixels = cellPixels(columns.size, rows.size);
  const image = new ImageData(columns.size, rows.size);
  const small = new OffscreenCanvas(columns.size, rows.size);

  cells.forEach((cell, row) => {
    if (cell === null || values[row] === null) return;
    image.data.set(palette.colorOf(values[row]), 4 * cell);
    image.data[4 * cell + 3] = 255;
  });
  small.getContext("2d").putImageData(image, 0, 0);

  const [width, height] = [columns, rows].map(({ size }) => size * Math.max(pixels, Math.ceil(LEAST_PIXELS / size)));
  function paint(context) {
    context.fillStyle = color("sunken");
    context.fillRect(0, 0, width, height);
    context.imageSmoothingEnabled = false;
    context.drawImage(small, 0, 0, width, height);
  }
  return { width, height, paint, key: palette.key };
}

/** Without values, a cell shows how many rows are in it. */
function showGrid(show, world, lattices, values, palette) {
  const cells = cellsOf(world, lattices);
  const counts = new Uint32Array(lattices[0].size * lattices[1].size);

  for (const cell of cells) if (cell !== null) counts[cell]++;
  const most = counts.reduce((a, b) => Math.max(a, b));
  const countPalette = () => rampPalette("Count", { low: 0, high: most }, { isShade: true });

  if (values) show(() => gridDesign(cells, values, lattices, palette()));
  else show(() => gridDesign(cells, cells.map((cell) => counts[cell]), lattices, countPalette()));
  const shared = values && most > 1 ? ". A cell with several rows shows the last" : "";
  return `${formatNumber(lattices[0].size)} × ${formatNumber(lattices[1].size)} cells${shared}`;
}

/** Ranges that differ too much to be of one unit are stretched to a square. */
function showDots(show, { xs, ys, across, up }, values, palette) {
  const proportion = (up.high - up.low) / (across.high - across.low);
  const isStretched = Math.max(proportion, 1 / proportion) > MOST_PROPORTION && proportion > 0 && proportion < Infinity;
  const { width, height, pixelOf } = frameFor(across, up, isStretched ? proportion : 1);
  const radius = Math.max(0.6, Math.min(9, 220 / Math.sqrt(xs.length)));

  function paintWith({ colorOf }, context) {
    context.fillStyle = color("sunken");
    context.fillRect(0, 0, width, height);
    xs.forEach((x, row) => {
      if (x === null || ys[row] === null) return;
      context.fillStyle = cssColor(colorOf(values?.[row]));
      context.beginPath();
      context.arc(...pixelOf(x, ys[row]), radius, 0, 2 * Math.PI);
      context.fill();
    });
  }
  show(() => {
    const colors = palette();
    return { width, height, paint: (context) => paintWith(colors, context), key: colors.key };
  });
  return `${counted(xs.length, "row")}${isStretched ? ", not to scale" : ""}`;
}

/** To a thousandth of its length, or so. */
function span(name, { low, high }) {
  const unit = 10 ** Math.floor(Math.log10(high - low || 1) - 2);
  const rounded = (end) => formatNumber(Number.isInteger(end) ? end : unit * Math.round(end / unit));
  return `${name} from ${rounded(low)} to ${rounded(high)}`;
}

export async function drawWorld(plot, subject) {
  const { series } = subject;
  const [x, y] = await placeColumns(subject);
  const moments = await momentsOf(subject);
  const moment = moments && plot.slide(humanize(moments.frame), moments.values);
  const read = (names) => (moments ? series.readMoment(names, moments.frame, moment) : series.readWhole(names));
  const [across, up, places] = await Promise.all([series.extent(x), series.extent(y), read([x, y])]);
  const world = { xs: places[x], ys: places[y], across, up };
  const lattices = gridOf(world);
  const isGrid = lattices !== null;

  const column = await chooseColor(plot, subject, [x, y, moments?.frame], isGrid);
  const values = column === NO_COLUMN ? null : (await read([column]))[column];
  // The palest shade could not be told from an empty cell.
  const isFull = isGrid && world.xs.length >= lattices[0].size * lattices[1].size;
  const palette = await paletteFor(subject, column, isFull);
  const show = (design) => pictureOf(plot).show(`${humanize(series.name)} by ${x} and ${y}`, design);
  const note = isGrid ? showGrid(show, world, lattices, values, palette) : showDots(show, world, values, palette);

  return `${note}. Across, ${span(x, across)}; up, ${span(y, up)}`;
}
