// Light and dark: the system's choice, until the user makes one.

const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
const colors = new Map();

/** Sends "change". */
export const theme = new EventTarget();

const isDark = () => (localStorage.getItem("theme") ?? (systemIsDark.matches ? "dark" : "light")) === "dark";

function apply() {
  document.documentElement.style.colorScheme = isDark() ? "dark" : "light";
  colors.clear();
  theme.dispatchEvent(new Event("change"));
}

export function startTheme(button) {
  systemIsDark.addEventListener("change", apply);
  button.addEventListener("click", () => {
    localStorage.setItem("theme", isDark() ? "light" : "dark");
    apply();
  });
  apply();
}

/** One of the style sheet's colours, as [red, green, blue]. */
export function channels(name) {
  if (!colors.has(name)) {
    const probe = document.body.appendChild(document.createElement("span"));
    probe.style.color = `var(--${name})`;
    colors.set(
      name,
      getComputedStyle(probe)
        .color.match(/[\d.]+/g)
        .slice(0, 3)
        .map(Number),
    );
    probe.remove();
  }
  return colors.get(name);
}

/** The same in a form that a canvas takes. */
export const color = (name, opacity = 1) => `rgba(${channels(name).join(", ")}, ${opacity})`;
