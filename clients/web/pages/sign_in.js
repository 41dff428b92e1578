// Signing in with a token. It stands in for whatever page needed one, which then opens.

import { Problem, apiUrl, attempt, token } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { notice, pageUrl } from "../parts/widgets.js";

const REFUSED = "That is not one of this daemon's tokens.";

async function signIn(candidate, remember, next) {
  if (!/^[!-~]+$/.test(candidate)) throw new Problem(0, "A token is one word, without spaces or accents.");
  await attempt(apiUrl(["status"]), {}, (response) => response.json(), candidate);
  token.set(candidate, remember);
  if (location.hash.startsWith(pageUrl("sign-in"))) location.replace(pageUrl(next ?? "jobs"));
  else dispatchEvent(new HashChangeEvent("hashchange"));
}

export function showSignIn(root, { query }) {
  const input = h("input", {
    id: "token",
    type: "password",
    autocomplete: "current-password",
    required: true,
  });
  const remember = h("input", { type: "checkbox" });
  const complaint = h("div", { role: "alert" });

  async function tryToken(candidate) {
    try {
      await signIn(candidate.trim(), remember.checked, query.next);
    } catch (error) {
      fill(complaint, notice("error", error.status === 401 ? REFUSED : error.message));
      input.select();
    }
  }

  function onsubmit(event) {
    event.preventDefault();
    tryToken(input.value);
  }

  document.title = "Sign in · Throng";
  root.append(
    h(
      "form.card.sign-in",
      { onsubmit },
      h("img", { src: "assets/styles/logo.svg", alt: "", width: 44, height: 44 }),
      h(
        "div",
        h("h1", "Sign in"),
        h("p.muted", "This daemon needs a token. Whoever runs it can give you one."),
      ),
      h("div.field", h("label", { for: "token" }, "Token"), input),
      h("label.tick", remember, "Stay signed in on this device"),
      complaint,
      h("button.button.primary", "Sign in"),
    ),
  );
  input.focus();
  if (query.token) {
    history.replaceState(null, "", pageUrl("sign-in"));
    tryToken(query.token);
  }
}
