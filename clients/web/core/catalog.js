// What the daemon says of itself, which is read once.

import { get } from "./api.js";

const answers = new Map();

async function remembered(name) {
  if (!answers.has(name)) answers.set(name, await get([name]));
  return answers.get(name);
}

export const getOpenApi = () => remembered("openapi.json");

export const getKinds = async () => (await remembered("kinds")).kinds;

/** The kind's declared plots, with an empty value for whatever it leaves out. */
export async function getPlots(name) {
  const kind = (await getKinds()).find((candidate) => candidate.name === name);
  return { figures: [], percentages: [], stages: null, charts: [], ...kind?.plots };
}
